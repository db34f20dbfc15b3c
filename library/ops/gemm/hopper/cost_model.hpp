// What the Hopper kernel should cost.
#pragma once

#include "ck/kernel/gemm/hopper/config.hpp"
#include "ops/gemm/fusion_order.hpp"
#include "ops/gemm/split_choice.hpp"
#include "ops/gemm/tiling.hpp"

namespace ck::detail::hopper {

enum class Loads : std::uint8_t {
    whole_boxes,
    cut_a,         // if A has fewer rows than a tile, only those
    windows_of_a,  // through im2col
    windows_of_b,
};

struct EpilogueCost {
    double cycles;  // for each element of a tile on one multiprocessor, beyond storing it
    bool can_be_deferred;
};

EpilogueCost epilogue_cost(bool has_own_functor, const std::optional<FusionOrder>& fusion);

/// A launch without clusters fills the GPU in order, and neighbouring multiprocessors that read the same lines are
/// served together. This is the height of a band in which they share the larger operand.
int band_for_neighbours(Extent tile, std::int64_t columns_of_tiles);

/// `workers` counts clusters.
SplitCosts costs_of(const Shape& shape, EpilogueCost epilogue, Loads loads, const Workload& work, int workers,
                    const Device& device);

}  // namespace ck::detail::hopper
