// GEMM: out[i] = epilogue(A[i] * B[i], Ds[i]...) for each batch entry i. A is M x K, B is K x N, the rest are M x N.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

/// Where the elements of one matrix lie. Strides count elements; those left unset are packed.
struct MatrixStorage {
    /// From one row to the next, or one column to the next if column-major. In a D, 0 repeats one vector, as a
    /// fusion's bias and scales do by default.
    std::optional<std::int64_t> ld{};
    /// In an input, 0 gives every batch entry the same matrix.
    std::optional<std::int64_t> batch_stride{};
    /// A power of two, in bytes, that will divide the pointer. Each launch checks it.
    int alignment = 16;
};

struct GemmShape {
    std::int64_t m = 0;
    std::int64_t n = 0;
    std::int64_t k = 0;
    std::int64_t batch = 1;
    MatrixStorage a{};
    MatrixStorage b{};
    MatrixStorage out{};
    SmallList<MatrixStorage, max_d_tensors> ds{};  // one for each D of the signature, or none if all are packed
};

/// An operand of type tf32 is stored as f32 and multiplied as tf32.
constexpr Signature gemm_signature(Operand a, Operand b, Operand out, FunctorName epilogue = {},
                                   SmallList<Operand, max_d_tensors> ds = {}) {
    Signature signature;
    signature.a.push_back({stored_as(a.type), a.layout});
    signature.b.push_back({stored_as(b.type), b.layout});
    signature.ds = ds;
    signature.out = {stored_as(out.type), out.layout};
    signature.a_compute = a.type;
    signature.b_compute = b.type;
    signature.epilogue = epilogue;
    return signature;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or overflows 64 bits.
CK_API Problem make_problem(const Signature& signature, const GemmShape& shape);

/// Products of different shapes that run as one kernel, on the same instances as a single product. A group may be
/// empty. Launch it with Arguments::groups.
CK_API Problem make_grouped_problem(const Signature& signature, const std::vector<GemmShape>& groups);

/// The shape of a GEMM problem that is not grouped, with every stride filled in.
CK_API const GemmShape& gemm_shape(const Problem& problem);

}  // namespace ck
