// The terms follow the hardware, and their constants were fitted to the times of every instance on 225 products and
// convolutions on an H100.
#include "ops/gemm/hopper/cost_model.hpp"
#include <algorithm>
#include <cmath>
#include "ck/kernel/gemm/hopper/finishers.hpp"
#include "ops/conv/fit_TEMP.hpp"

namespace ck::detail::hopper {
namespace {

/// Lines that do not start at a multiple of 128 bytes touch two lines of the cache in each step.
double line_cost(const MatrixGeometry& matrix) {
    return larger(matrix.ld, matrix.line_length) * matrix.element_bytes % step_bytes == 0 ? 1 : FIT(100, 1.4);
}

/// `busy` is the share of the multiprocessors that have work.
double step_cycles(const Shape& shape, Loads loads, const GemmGeometry& gemm, int waves, double busy) {
    const Config& config = shape.config;
    const double rows = double(smaller<std::int64_t>(config.tile.m, gemm.m));
    const double columns = shape.passes * shape.b_lines;
    // A 64 x N wgmma takes N / 2 cycles to multiply, and for a small N longer to read its operands.
    const double wgmmas = 4.0 * shape.passes * shape.row_steps * shape.groups_per_tile;
    const double multiplying =
        wgmmas * larger(FIT(101, 0.525) * config.tile.n, FIT(102, 14.4) + FIT(103, 0.225) * config.tile.n) *
        (shape.promotes ? 1.1 : 1) * (shape.consumer_groups == 1 ? FIT(188, 1.03) : 1);

    const double l2_bytes_per_cycle = FIT(104, 55), fill_bytes_per_cycle = FIT(105, 177), least_cycles = FIT(106, 167),
                 latency_cycles = FIT(107, 1170);
    const double own_rows = rows / config.cluster.n, own_columns = columns / config.cluster.m;
    const Tile tile = shape.cluster_tile();
    const std::int64_t down = ceil_div(gemm.m, tile.m), across = ceil_div(gemm.n, tile.n);
    const bool neighbours_share_a = down == 1 || band_for_neighbours(config.tile, across) == 1;
    const auto requested = [&](double lines, std::int64_t readers, bool is_shared) {
        if (config.cluster.size() == 1 && is_shared && readers > 1) lines *= FIT(191, 0.7);
        return lines / std::pow(double(std::clamp<std::int64_t>(readers, 1, 8)),
                                config.cluster.size() == 1 ? FIT(182, 0.15) : FIT(192, 0.1));
    };
    const double from_l2 = (requested(own_rows, across, neighbours_share_a) * line_cost(gemm.a_matrix) +
                            requested(own_columns, down, !neighbours_share_a) * line_cost(gemm.b_matrix)) *
                           step_bytes * busy / l2_bytes_per_cycle;
    const double loading = larger(from_l2, (rows + columns) * step_bytes / fill_bytes_per_cycle);
    const double gathered = loads == Loads::windows_of_a ? own_rows : loads == Loads::windows_of_b ? own_columns : 0;
    // Loads that the multiplications hide still draw power, which lowers the clock.
    double cycles = larger(larger(multiplying, loading), larger(least_cycles, latency_cycles / shape.stages)) +
                    FIT(108, 0.25) * from_l2 +
                    (loads == Loads::windows_of_a ? FIT(109, 0.16) : FIT(184, 0.4)) * gathered;
    // Relieved of most loads, these wait for shared memory, which moves 128 bytes a cycle.
    if (shape.passes > 1)
        cycles =
            larger(cycles, FIT(110, 1.05) * (wgmmas * (wgmma_rows + config.tile.n) * 32 + shape.stage_bytes) / 128);
    cycles += FIT(183, 10) * (config.cluster.size() - 1);
    // With one tile for each block, the second warpgroup has none.
    if (shape.pingpong && waves == 1) cycles *= FIT(111, 1.12);

    // A tile at the edge waits for TMA to fill its missing lines with zeros.
    const auto edge_cycles = [&](std::int64_t length, int cluster_side, int own_lines) {
        const double cycles_per_line = FIT(120, 4);
        const auto missing = smaller<std::int64_t>(round_up(length, cluster_side) - length, own_lines);
        const double waiting = larger(double(missing) * cycles_per_line + loading - cycles, 0.0);
        return waiting / double(smaller<std::int64_t>(waves, ceil_div(length, cluster_side)));
    };
    const bool is_cut = loads == Loads::cut_a && gemm.m < config.tile.m;
    return cycles + (is_cut ? 0 : edge_cycles(gemm.m, tile.m, config.tile.m / config.cluster.n)) +
           edge_cycles(gemm.n, tile.n, config.tile.n / config.cluster.m);
}

}  // namespace

int band_for_neighbours(Extent tile, std::int64_t columns_of_tiles) {
    if (tile.n >= 4 * tile.m) return 16;
    if (tile.n >= 2 * tile.m || columns_of_tiles > 16) return 4;
    return tile.m > tile.n ? 1 : 2;
}

EpilogueCost epilogue_cost(bool has_own_functor, const std::optional<FusionOrder>& fusion) {
    const FusedSteps steps = fusion ? fusion->steps : FusedSteps{};
    if (steps.form == FusedSteps::Form::plain) return {has_own_functor ? 0.1 : 0, true};
    if (steps.form == FusedSteps::Form::clamped) return {0, true};
    constexpr double slots_per_cycle = 128, loop_slots = 12, term_slots = 10;
    const double activating = activation_cost(steps.activation) / slots_per_cycle;
    // Unrolled, a part of it hides the latencies of the stores.
    if (needs_no_loop(steps)) return {0.9 * activating, true};
    return {activating + (loop_slots + term_slots * steps.terms) / slots_per_cycle, false};
}

SplitCosts costs_of(const Shape& shape, EpilogueCost epilogue, Loads loads, const Workload& work, int workers,
                    const Device& device) {
    // Under load the clock stays well below its peak.
    const double cycle = 1 / (0.87 * device.clock_hz), bandwidth = device.memory_bytes_per_second;
    const int waves = ceil_div(work.tiles, workers);
    const double busy = smaller(1.0, 1.0 * work.tiles / workers);
    const double step = step_cycles(shape, loads, *work.largest, waves, busy);

    const double elements = double(smaller(shape.config.tile.m, work.rows_in_tile)) * shape.config.tile.n;
    const std::int64_t out_pitch = work.largest->out_matrix.ld * shape.out_bytes;
    const double straddling = out_pitch % 32 == 0 ? 1 : FIT(186, 1.3);
    const double storing =
        FIT(112, 380) +
        elements * (shape.out_bytes * straddling *
                        (FIT(113, 0.026) + FIT(114, 0.0075) * busy + FIT(187, 0.005) / shape.groups_per_tile) +
                    epilogue.cycles);
    // The other schedules hide all stores but the last, as far as the main loop is long enough. Only with ping-pong
    // does that include the arithmetic.
    const double finishing = shape.pingpong ? 0 : elements * epilogue.cycles, hidden = storing - finishing;
    const bool hides_none =
        shape.config.schedule == Schedule::cooperative || (!shape.pingpong && !epilogue.can_be_deferred);
    const double exposed = hides_none ? storing
                                      : finishing + larger(hidden - work.steps * step, 0.0) + FIT(115, 230) +
                                            (shape.pingpong ? FIT(121, 1) : FIT(122, 1)) * hidden / waves;
    const int columns = shape.cluster_tile().n;
    const double uncached = smaller(1.0, work.bytes / double(larger<std::size_t>(device.cache_bytes, 1)));
    return {.tiles = work.tiles,
            .steps = work.steps,
            .workers = workers,
            .step = step * cycle,
            .tile = exposed * cycle,
            .segment = (FIT(116, 490) + FIT(117, 0.05) * elements) * cycle,
            .slot = FIT(118, 7.5) * work.rows_in_tile * columns / bandwidth,
            .reduction = FIT(130, 0.9) * 1e-6,
            .memory = FIT(123, 0.84) * work.bytes / bandwidth,
            .refetch = FIT(124, 0.33) * uncached * (work.rows_in_tile + columns) * step_bytes / bandwidth,
            .friction = FIT(125, 0.47),
            // A split sets the idle multiprocessors to work, and they all draw on L2.
            .shared_step = step_cycles(shape, loads, *work.largest, waves, 1) * cycle};
}

}  // namespace ck::detail::hopper
