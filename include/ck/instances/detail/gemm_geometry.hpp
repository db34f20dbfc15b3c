// A GEMM problem as kernels see it. The output is always row-major: a column-major one is computed as B'A'.
#pragma once

#include <cstdint>

#include "ck/instances/gemm.hpp"

namespace ck::detail {

struct MatrixGeometry {
    const char* name = "";     // as the caller knows it, for refusals
    const char* ld_name = "";  // likewise
    std::int64_t lines = 0;    // rows if row-major, else columns
    std::int64_t line_length = 0;
    std::int64_t ld = 0;
    std::int64_t batch_stride = 0;  // 0 if there is one batch entry
    int element_bytes = 1;
    int alignment = 1;
};

struct GemmGeometry : ProblemData {
    std::int64_t m = 0, n = 0, k = 0, batch = 0;
    bool exchanges_a_and_b = false;  // true if the kernel's A is the caller's B
    MatrixGeometry a_matrix, b_matrix, out_matrix;
    SmallList<MatrixGeometry, max_d_tensors> d_matrices;
    GemmShape shape;  // as the caller sees it
};

}  // namespace ck::detail
