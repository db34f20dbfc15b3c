// Convolution by its definition, in f64, on the device.
#pragma once

#include <span>

#include "ck/instances/conv.hpp"
#include "core/epilogue.hpp"

namespace ck::profiler {

/// `inputs` are A, B and the Ds. Images have the axes N, G, channel and spatial, and a filter has G, K, C and taps. So
/// does `expected`.
void compute_reference(const Problem& problem, const Formula& formula, std::span<const TensorView> inputs,
                       double* expected);

}  // namespace ck::profiler
