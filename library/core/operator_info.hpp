// All that the core knows of an operator. Each folder of library/ops describes its own.
#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "ck/instances/detail/instance_record.hpp"
#include "core/shape_fields.hpp"

namespace ck::detail {

/// Receives all that tells two problems of one signature apart. Tuning files store it as text, so it may only ever
/// grow.
class KeyFields {
public:
    virtual void add(const char* name, std::initializer_list<std::int64_t> values) = 0;

protected:
    ~KeyFields() = default;
};

/// Takes the place of the kernel families, for an operator that turns its problems into those of others and runs on
/// their instances.
struct Composite {
    /// Of those instances. No two find the same one.
    std::vector<Signature> (*inner_signatures)(const Signature&);
    Support (*support)(const InstanceRecord&, const ProblemData&, const Device&);
    LaunchSetup (*set_up)(const InstanceRecord&, const ProblemData&, const Device&, const Knobs&);
    void (*launch)(const InstanceRecord&, const ProblemData&, const Device&, const LaunchSetup&, const Arguments&,
                   hipStream_t);
};

struct OperatorInfo {
    Operator op;
    const char* name;
    bool needs_b;  // in a signature
    /// For the C API. It reads the fields that it knows.
    Problem (*make_problem)(const Signature&, ShapeFields&);
    void (*list_key_fields)(const ProblemData&, KeyFields&);

    /// The signature of the kernels that compute one, if that may be another. And back, in the form of `wanted`.
    Signature (*to_kernels)(Signature) = nullptr;
    Signature (*from_kernels)(const Signature& kernels, const Signature& wanted) = nullptr;
    /// If it takes fusions: the layout of a D that has a value for each row, each column, or each element.
    Layout (*layout_of_d)(const Signature&, bool has_rows, bool has_columns) = nullptr;
    /// Another problem whose stored winner serves this one too.
    Problem (*twin)(const Problem&) = nullptr;
    /// Whether the instances for f32 also serve tf32, which a request permits but does not need.
    bool f32_serves_tf32 = false;
    /// If a search cannot make its sums exact: by how much of the largest result two right ones may differ.
    double spread = 0;
    const Composite* composite = nullptr;
};

/// Those of every folder. The build writes the definition.
std::vector<OperatorInfo> list_operators();

const std::vector<OperatorInfo>& operator_infos();
const OperatorInfo& info_of(Operator op);

/// Null if the operator has kernels.
inline const Composite* composite_of(const Signature& signature) { return info_of(signature.op).composite; }

Signature kernel_signature(const Signature& signature);

/// The same in f32, if it asks for tf32 and the instances of that serve it.
std::optional<Signature> exact_form(const Signature& signature);

/// Fills in what a problem derives from its signature.
void set_signature(ProblemData& problem, const Signature& signature);

/// Adds a tensor whose pointer Arguments has a member for. `extent` has its name, type and place in memory.
void add_tensor(ProblemData& problem, Slot slot, Access access, TensorExtent extent);
/// Adds any other.
void add_tensor(ProblemData& problem, const char* role, Access access, TensorExtent extent);

/// d0 to d3, or the part of a fusion.
const char* role_of_d(const Signature& signature, std::size_t index);

inline Slot d_slot(std::size_t index) { return static_cast<Slot>(static_cast<std::size_t>(Slot::d0) + index); }

/// The field that ends most keys.
void add_alignments(KeyFields& key, const ProblemData& problem);

inline bool multiplies_integers(const Signature& signature) {
    return signature.a_compute == DataType::i8 && signature.b_compute == DataType::i8;
}

/// The type of the kernels that copy elements of this size.
inline DataType same_size_type(DataType type) {
    const int bytes = size_of(type);
    return bytes == 1 ? DataType::i8 : bytes == 2 ? DataType::f16 : bytes == 4 ? DataType::f32 : DataType::f64;
}

}  // namespace ck::detail
