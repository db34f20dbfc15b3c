#pragma once

#include <utility>

#include "ck/instances/signature.hpp"

namespace ck::detail {

/// The signature of the kernels that compute `signature`. A column-major product AB is the row-major product B'A', so
/// it needs no kernels of its own.
inline Signature kernel_signature(Signature signature) {
    if (signature.op != Operator::gemm || signature.out.layout == Layout::row) return signature;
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

}  // namespace ck::detail
