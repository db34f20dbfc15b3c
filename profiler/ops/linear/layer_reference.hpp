// The steps of a linear layer in double precision, on the device. A matrix of doubles has no gaps.
#pragma once

#include "core/activations.hpp"
#include "ops/linear/weights.hpp"

namespace ck::profiler {

struct ExactRows {
    std::int64_t rows = 0, length = 0;
    DeviceBuffer memory{static_cast<std::size_t>(rows * length) * sizeof(double)};

    double* data() const { return static_cast<double*>(memory.data()); }
};

/// Those rows of a matrix, each value times the scale of its 128 columns if `scales` has data.
ExactRows chosen_rows(const TensorView& matrix, const std::vector<std::int64_t>& rows, const TensorView& scales = {});

/// x * one matrix' + bias, and then the gate, if there is one. `bias` is a tensor of all matrices, or has no data.
ExactRows multiplied(const ExactRows& x, const SeededWeights& weights, std::int64_t matrix, Activation gate,
                     const TensorView& bias = {});

/// Rounds to `type`, and with `quantises` then to fp8 under a scale for each 128 columns.
void round_rows(const ExactRows& rows, DataType type, bool quantises);

/// Row i goes to row places[i] of `to`.
void scatter_rows(const ExactRows& rows, const std::vector<std::int64_t>& places, double* to);

/// Each token's rows of `choices`, times their factors.
void combine_rows(const ExactRows& choices, const TensorView& factors, double* expected);

/// The quotients, and after them the scales.
void quantise_exactly(const TensorView& x, std::int64_t group_size, DataType to, double* expected);

}  // namespace ck::profiler
