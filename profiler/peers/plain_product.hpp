#pragma once

#include <algorithm>
#include <climits>

#include "ck/instances/gemm.hpp"

namespace ck::profiler {

/// What a BLAS takes: one type, no epilogue, and sizes within an int.
inline bool is_plain_product(const Problem& problem) {
    const Signature& signature = problem.signature();
    const GemmShape& shape = gemm_shape(problem);
    const DataType type = signature.out.type;
    const std::int64_t largest = std::max({shape.m, shape.n, shape.k, shape.batch, shape.a.ld.value_or(0),
                                           shape.b.ld.value_or(0), shape.out.ld.value_or(0)});
    return signature.epilogue == FunctorName{} && signature.a[0].type == type && signature.b[0].type == type &&
           shape.k > 0 && largest <= INT_MAX;
}

}  // namespace ck::profiler
