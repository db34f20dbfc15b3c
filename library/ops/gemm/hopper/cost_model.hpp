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

/// The constants of the model, in cycles unless their names say otherwise.
struct Fit {
    // A step
    double wgmma_per_column, short_wgmma, short_wgmma_per_column, least_step, load_latency, cluster_wait,
        lone_pingpong_factor, row_of_taps_factor;
    // Its loads
    double l2_bytes_per_cycle, fill_bytes_per_cycle, straddling_factor, power_share, gathered_row, gathered_column,
        missing_line;
    // A tile's stores
    double store_start, stored_byte, stored_byte_when_busy, stored_byte_of_one_group, part_sector_factor,
        part_line_byte, hiding_share, handover, last_pingpong_factor, last_deferred_factor;
    // A split, and memory
    double segment, segment_element, slot_bytes, reduction_microseconds, memory_factor, refetch_factor, friction;
    // The start, in microseconds
    double start, cluster_start, start_per_group, start_per_32_kib;
};

/// Convolutions have their own, since most have a short K and a tall result.
extern const Fit product_fit, convolution_fit;

struct EpilogueCost {
    double cycles;  // for each element of a tile on one multiprocessor, beyond storing it
    bool can_be_deferred;
    bool only_adds_residual = false;
};

EpilogueCost epilogue_cost(bool has_own_functor, const std::optional<FusionOrder>& fusion);

/// `workers` counts clusters.
SplitCosts costs_of(const Fit& fit, const Shape& shape, EpilogueCost epilogue, Loads loads, const Workload& work,
                    int workers, const Device& device);

double start_seconds(const Fit& fit, const Shape& shape);

}  // namespace ck::detail::hopper
