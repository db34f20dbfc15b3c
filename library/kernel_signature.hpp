#pragma once

#include <utility>

#include "ck/instances/conv.hpp"

namespace ck::detail {

inline bool multiplies_integers(const Signature& signature) {
    return signature.a_compute == DataType::i8 && signature.b_compute == DataType::i8;
}

/// The type of the kernels that copy elements of this size.
inline DataType same_size_type(DataType type) {
    const int bytes = size_of(type);
    return bytes == 1 ? DataType::i8 : bytes == 2 ? DataType::f16 : bytes == 4 ? DataType::f32 : DataType::f64;
}

/// A convolution adds the two tensors of an operand in its workspace first, and then sees only one.
inline void merge_addend(SmallList<Operand, max_operand_tensors>& tensors, FunctorName& functor) {
    const Operand first = tensors[0];
    if (functor != "scale_add" || tensors.size() != 2 || first != tensors[1]) return;
    if (first.type != same_size_type(first.type) && first.type != DataType::bf16) return;
    tensors = {first};
    functor = {};
}

/// Of the product B'A', which has the same memory as AB.
inline Signature transposed(Signature signature) {
    const auto transpose = [](Operand& operand) {
        operand.layout = operand.layout == Layout::row ? Layout::col : Layout::row;
    };
    std::swap(signature.a, signature.b);
    std::swap(signature.a_compute, signature.b_compute);
    std::swap(signature.a_functor, signature.b_functor);
    for (Operand& a : signature.a) transpose(a);
    for (Operand& b : signature.b) transpose(b);
    for (Operand& d : signature.ds) transpose(d);
    transpose(signature.out);
    return signature;
}

/// The signature of the kernels that compute `signature`. A copy depends only on the size of an element. A
/// column-major product AB is the row-major product B'A'. So neither needs kernels of its own.
inline Signature kernel_signature(Signature signature) {
    if (is_convolution(signature.op)) {
        merge_addend(signature.a, signature.a_functor);
        merge_addend(signature.b, signature.b_functor);
    }
    const bool may_copy = signature.op == Operator::permute || signature.op == Operator::im2col;
    if (may_copy && signature == strided_signature(signature.op, signature.out.type, signature.out.type)) {
        return strided_signature(signature.op, same_size_type(signature.out.type), same_size_type(signature.out.type));
    }
    if (signature.op != Operator::gemm || signature.out.layout != Layout::col) return signature;
    return transposed(signature);
}

}  // namespace ck::detail
