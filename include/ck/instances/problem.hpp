#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ck/instances/arguments.hpp"
#include "ck/instances/detail/fused_steps.hpp"

namespace ck {

enum class Access : std::uint8_t {
    read,
    /// It is read where the output is written, so it may be the output itself.
    read_in_place,
    /// It is read, and not just any values will do, so a search takes the caller's own.
    read_structured,
    written,
    added_to,
};

struct TensorInfo {
    /// Its name in the C API and for arguments_by_role: a, b, d0 to d3, out, indices, a fusion's bias, and so on.
    const char* role = "";
    DataType type = DataType::f16;
    Access access = Access::read;
    std::size_t bytes = 0;  // from the first element to just past the last
    int alignment = 1;
    int group = 0;  // of a grouped problem

    bool is_output() const { return access == Access::written || access == Access::added_to; }
};

namespace detail {

struct ByteAxis {
    std::int64_t length, stride;

    friend bool operator==(ByteAxis left, ByteAxis right) {
        return left.length == right.length && left.stride == right.stride;
    }
};

/// The member of Arguments that holds a tensor's pointer.
enum class Slot : std::uint8_t { a, b, out, indices, a_addend, b_addend, by_role, d0, d1, d2, d3 };

/// All that the operator-neutral code knows of a tensor.
struct TensorExtent : TensorInfo {
    const char* name = "";  // in messages
    Slot slot = Slot::by_role;
    /// The operator's axes in its own order, and last the bytes of one element. An axis of length 1 has a stride of 0.
    /// There are none if its elements are narrower than a byte, and it is then taken to have no gaps.
    std::vector<ByteAxis> axes{};
};

/// Each operator derives its geometry from this.
struct ProblemData {
    Signature signature;
    /// That of the instances made for it, and if its epilogue is a fusion, that of the plain ones which can run it too.
    Signature kernel_signature;
    std::optional<Signature> unfused_signature;
    /// Those of all groups, if it has any.
    std::vector<TensorExtent> tensors;
    /// Its fusion, with default values.
    FusedSteps steps;
    bool is_empty = true;
    /// The products in the longest sum, if they are integers. Otherwise 0.
    std::int64_t integer_depth = 0;
    std::vector<std::shared_ptr<const ProblemData>> groups;

    /// It must have one.
    const TensorExtent& tensor(Slot slot) const {
        const TensorExtent* found = tensors.data();
        while (found->slot != slot) ++found;
        return *found;
    }

    double total_bytes() const {
        double bytes = 0;
        for (const TensorExtent& one : tensors) bytes += static_cast<double>(one.bytes);
        return bytes;
    }
};

}  // namespace detail

/// A signature with sizes and strides that have been validated. Made by an operator's make_problem. Cheap to copy.
class Problem {
public:
    explicit Problem(std::shared_ptr<const detail::ProblemData> data) : data_(std::move(data)) {}

    const Signature& signature() const { return data_->signature; }

    /// True if no output has an element, so that a launch does nothing.
    bool empty() const { return data_->is_empty; }

    /// Every tensor that a launch reads or writes.
    std::vector<TensorInfo> tensors() const { return {data_->tensors.begin(), data_->tensors.end()}; }

    const detail::ProblemData& data() const { return *data_; }

private:
    std::shared_ptr<const detail::ProblemData> data_;
};

/// Puts each pointer where the problem's operator looks for it. Throws an Error that lists the roles if one is unknown.
CK_API Arguments arguments_by_role(const Problem& problem, const std::vector<RolePointer>& pointers);

}  // namespace ck
