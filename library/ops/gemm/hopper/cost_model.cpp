// The terms follow the hardware, and their constants were fitted to the times of every instance on 225 products and
// convolutions on an H100.
#include "ops/gemm/hopper/cost_model.hpp"
#include "ck/kernel/gemm/hopper/finishers.hpp"

namespace ck::detail::hopper {
namespace {

/// Lines that do not start at a multiple of 128 bytes touch two lines of the cache in each step.
double line_cost(const MatrixGeometry& matrix) {
    return larger(matrix.ld, matrix.line_length) * matrix.element_bytes % step_bytes == 0 ? 1 : 1.4;
}

/// `busy` is the share of the multiprocessors that have work.
double step_cycles(const Shape& shape, Loads loads, const GemmGeometry& gemm, int waves, double busy) {
    const Config& config = shape.config;
    const double rows = double(smaller<std::int64_t>(config.tile.m, gemm.m));
    const double columns = shape.passes * shape.b_lines;
    // A 64 x N wgmma takes N / 2 cycles to multiply, and for a small N longer to read its operands.
    const double wgmmas = 4.0 * shape.passes * shape.row_steps * shape.groups_per_tile;
    const double multiplying =
        wgmmas * larger(0.525 * config.tile.n, 14.4 + 0.225 * config.tile.n) * (shape.promotes ? 1.1 : 1);

    constexpr double l2_bytes_per_cycle = 55, fill_bytes_per_cycle = 177, least_cycles = 167, latency_cycles = 1170;
    const double own_rows = rows / config.cluster.n, own_columns = columns / config.cluster.m;
    const double from_l2 = (own_rows * line_cost(gemm.a_matrix) + own_columns * line_cost(gemm.b_matrix)) * step_bytes *
                           busy / l2_bytes_per_cycle;
    const double loading = larger(from_l2, (rows + columns) * step_bytes / fill_bytes_per_cycle);
    const double gathered = loads == Loads::windows_of_a ? own_rows : loads == Loads::windows_of_b ? own_columns : 0;
    // Loads that the multiplications hide still draw power, which lowers the clock.
    double cycles = larger(larger(multiplying, loading), larger(least_cycles, latency_cycles / shape.stages)) +
                    0.25 * from_l2 + 0.16 * gathered;
    // Relieved of most loads, these wait for shared memory, which moves 128 bytes a cycle.
    if (shape.passes > 1)
        cycles = larger(cycles, 1.05 * (wgmmas * (wgmma_rows + config.tile.n) * 32 + shape.stage_bytes) / 128);
    // With one tile for each block, the second warpgroup has none.
    if (shape.pingpong && waves == 1) cycles *= 1.12;

    // A tile at the edge waits for TMA to fill its missing lines with zeros.
    const auto edge_cycles = [&](std::int64_t length, int cluster_side, int own_lines) {
        constexpr double cycles_per_line = 4;
        const auto missing = smaller<std::int64_t>(round_up(length, cluster_side) - length, own_lines);
        const double waiting = larger(double(missing) * cycles_per_line + loading - cycles, 0.0);
        return waiting / double(smaller<std::int64_t>(waves, ceil_div(length, cluster_side)));
    };
    const Tile tile = shape.cluster_tile();
    const bool is_cut = loads == Loads::cut_a && gemm.m < config.tile.m;
    return cycles + (is_cut ? 0 : edge_cycles(gemm.m, tile.m, config.tile.m / config.cluster.n)) +
           edge_cycles(gemm.n, tile.n, config.tile.n / config.cluster.m);
}

}  // namespace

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
    const double storing = 380 + elements * (shape.out_bytes * (0.026 + 0.0075 * busy) + epilogue.cycles);
    // The other schedules hide all stores but the last, as far as the main loop is long enough. Only with ping-pong
    // does that include the arithmetic.
    const double finishing = shape.pingpong ? 0 : elements * epilogue.cycles, hidden = storing - finishing;
    const bool hides_none =
        shape.config.schedule == Schedule::cooperative || (!shape.pingpong && !epilogue.can_be_deferred);
    const double exposed =
        hides_none ? storing : finishing + larger(hidden - work.steps * step, 0.0) + 230 + hidden / waves;
    const int columns = shape.cluster_tile().n;
    const double uncached = smaller(1.0, work.bytes / double(larger<std::size_t>(device.cache_bytes, 1)));
    return {.tiles = work.tiles,
            .steps = work.steps,
            .workers = workers,
            .step = step * cycle,
            .tile = exposed * cycle,
            .segment = (490 + 0.05 * elements) * cycle,
            .slot = 7.5 * work.rows_in_tile * columns / bandwidth,
            .reduction = 0.9e-6,
            .memory = 0.84 * work.bytes / bandwidth,
            .refetch = 0.33 * uncached * (work.rows_in_tile + columns) * step_bytes / bandwidth,
            .friction = 0.47,
            // A split sets the idle multiprocessors to work, and they all draw on L2.
            .shared_step = step_cycles(shape, loads, *work.largest, waves, 1) * cycle};
}

}  // namespace ck::detail::hopper
