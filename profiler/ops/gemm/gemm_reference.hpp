#pragma once

#include "core/device/tensor_kernels.hpp"
#include "core/epilogue.hpp"

namespace ck::profiler {

/// A batch of matrices, by the strides of its three axes.
struct MatrixView {
    const void* data = nullptr;
    DataType type = DataType::f32;
    std::int64_t entry_stride = 0, row_stride = 0, column_stride = 0;
    DataType rounded_to = DataType::f64;
};

struct ReferenceGemm {
    std::int64_t batch, m, n, k;
    MatrixView a, b;
    MatrixView ds[max_d_tensors];
    Formula formula;
};

/// Computes the product in double precision, on the device, into expected[batch][m][n].
void compute_reference(const ReferenceGemm& gemm, double* expected);

}  // namespace ck::profiler
