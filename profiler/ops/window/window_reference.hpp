// Pooling, im2col and col2im by their definitions, in f64 on the device. Tensors have the axes [G,] N, C, spatial.
#pragma once

#include "ck/instances/pool.hpp"
#include "ck/instances/unfold.hpp"
#include "core/device/tensor_kernels.hpp"

namespace ck::profiler {

/// Each writes its result in C order. With indices, those follow the values.
void compute_pool_forward(const PoolShape& shape, PoolMode mode, bool numbers_pixels, const TensorView& x,
                          double* expected);
/// `indices` is unused for an average.
void compute_pool_backward(const PoolShape& shape, PoolMode mode, bool numbers_pixels, const TensorView& y,
                           const TensorView& indices, double* expected);
void compute_im2col(const UnfoldShape& shape, const TensorView& image, double* expected);
void compute_col2im(const UnfoldShape& shape, const TensorView& matrix, const TensorView& image, double* expected);

/// Points each index at a random input of its window, as max pooling of random data does.
void choose_indices(const PoolShape& shape, bool numbers_pixels, const TensorView& indices);

}  // namespace ck::profiler
