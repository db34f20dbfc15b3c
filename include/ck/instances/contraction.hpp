// Contraction: out[batch, m, n] = epilogue(the sum over k of a[batch, m, k] * b[batch, n, k], Ds[batch, m, n]...),
// where each index stands for any number of axes. It runs on the instances of GEMM and of convolution.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

/// For each of the four kinds of axes.
inline constexpr int max_contraction_rank = 6;

struct ContractionShape {
    /// Any of these lists may be empty.
    Sizes batch{}, m{}, n{}, k{};
    /// Strides come in the order batch, m, k. In an input, a stride of 0 repeats an element.
    TensorStorage a{};
    /// Batch, n, k.
    TensorStorage b{};
    /// Batch, m, n.
    TensorStorage out{};
    /// One for each D of the signature, or none if all are packed. By default a fusion's bias and column scale vary
    /// only along n, and its row scale along m.
    std::vector<TensorStorage> ds{};
};

/// It serves every rank and layout, and has the types and epilogues of GEMM. An operand of type tf32 is stored as f32
/// and multiplied as tf32.
constexpr Signature contraction_signature(DataType a, DataType b, DataType out, FunctorName epilogue = {},
                                          SmallList<DataType, max_d_tensors> ds = {}) {
    return detail::strided_product_signature(Operator::contraction, a, b, out, epilogue, ds);
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_contraction_problem(const Signature& signature, const ContractionShape& shape);

/// The shape of a contraction, with the strides of every tensor filled in.
CK_API const ContractionShape& contraction_shape(const Problem& problem);

}  // namespace ck
