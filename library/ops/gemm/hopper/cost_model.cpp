// The terms follow the hardware, and their constants were fitted to the times of every instance on an H100.
#include "ops/gemm/hopper/cost_model.hpp"
#include "ck/kernel/gemm/hopper/finishers.hpp"

namespace ck::detail::hopper {
namespace {

/// For each element, in a loop that loads the next piece of its Ds while it stores this one.
constexpr double cycles_with_loads_ahead = 0.1;

/// `busy` is the share of the multiprocessors that have work.
double step_cycles(const Fit& fit, const Shape& shape, Loads loads, const GemmGeometry& gemm, int waves, double busy) {
    const Config& config = shape.config;
    const double rows = double(smaller<std::int64_t>(config.tile.m, gemm.m));
    const double columns = shape.passes * shape.b_lines;
    // A 64 x N wgmma takes N / 2 cycles to multiply, and for a small N longer to read its operands.
    const double wgmmas = 4.0 * shape.passes * shape.row_steps * shape.groups_per_tile;
    const double multiplying =
        wgmmas *
        larger(fit.wgmma_per_column * config.tile.n, fit.short_wgmma + fit.short_wgmma_per_column * config.tile.n) *
        (shape.promotes ? 1.1 : 1);

    // Lines that do not start at a multiple of 128 bytes touch two lines of the cache in each step.
    const auto line_cost = [&](const MatrixGeometry& matrix) {
        return larger(matrix.ld, matrix.line_length) * matrix.element_bytes % step_bytes == 0 ? 1
                                                                                              : fit.straddling_factor;
    };
    const double own_rows = rows / config.cluster.n, own_columns = columns / config.cluster.m;
    const double from_l2 = (own_rows * line_cost(gemm.a_matrix) + own_columns * line_cost(gemm.b_matrix)) * step_bytes *
                           busy / fit.l2_bytes_per_cycle;
    const double loading = larger(from_l2, (rows + columns) * step_bytes / fit.fill_bytes_per_cycle);
    const double gathering = loads == Loads::windows_of_a   ? fit.gathered_row * own_rows
                             : loads == Loads::windows_of_b ? fit.gathered_column * own_columns
                                                            : 0;
    // Loads that the multiplications hide still draw power, which lowers the clock.
    double cycles = larger(larger(multiplying, loading), larger(fit.least_step, fit.load_latency / shape.stages)) +
                    fit.power_share * from_l2 + gathering;
    // Relieved of most loads, these wait for shared memory, which moves 128 bytes a cycle.
    if (shape.passes > 1)
        cycles = larger(
            cycles, fit.row_of_taps_factor * (wgmmas * (wgmma_rows + config.tile.n) * 32 + shape.stage_bytes) / 128);
    // The blocks of a cluster wait for each other, which a long step hides.
    cycles += fit.cluster_wait * (config.cluster.size() - 1) * smaller(1.0, 512 / multiplying);
    // With one tile for each block, the second warpgroup has none.
    if (shape.pingpong && waves == 1) cycles *= fit.lone_pingpong_factor;

    // A tile at the edge waits for TMA to fill its missing lines with zeros.
    const auto edge_cycles = [&](std::int64_t length, int cluster_side, int own_lines) {
        const auto missing = smaller<std::int64_t>(round_up(length, cluster_side) - length, own_lines);
        const double waiting = larger(double(missing) * fit.missing_line + loading - cycles, 0.0);
        return waiting / double(smaller<std::int64_t>(waves, ceil_div(length, cluster_side)));
    };
    const Tile tile = shape.cluster_tile();
    const bool is_cut = loads == Loads::cut_a && gemm.m < config.tile.m;
    return cycles + (is_cut ? 0 : edge_cycles(gemm.m, tile.m, config.tile.m / config.cluster.n)) +
           edge_cycles(gemm.n, tile.n, config.tile.n / config.cluster.m);
}

}  // namespace

const Fit product_fit{.wgmma_per_column = 0.461,
                      .short_wgmma = 9.58,
                      .short_wgmma_per_column = 0.46,
                      .least_step = 186,
                      .load_latency = 1610,
                      .cluster_wait = 0,
                      .lone_pingpong_factor = 1.29,
                      .row_of_taps_factor = 1.05,
                      .l2_bytes_per_cycle = 141,
                      .fill_bytes_per_cycle = 254,
                      .straddling_factor = 2.84,
                      .power_share = 0.325,
                      .gathered_row = 0,
                      .gathered_column = 0,
                      .missing_line = 5.49,
                      .store_start = 1590,
                      .stored_byte = 0.0305,
                      .stored_byte_when_busy = 0.00476,
                      .stored_byte_of_one_group = 0,
                      .part_sector_factor = 1.29,
                      .part_line_byte = 0,
                      .hiding_share = 2.55,
                      .handover = 664,
                      .last_pingpong_factor = 0.274,
                      .last_deferred_factor = 1.22,
                      .segment = 197,
                      .segment_element = 0.0299,
                      .slot_bytes = 10.2,
                      .reduction_microseconds = 1.8,
                      .memory_factor = 1.15,
                      .refetch_factor = 0.351,
                      .friction = 0.281,
                      .start = 1.77,
                      .cluster_start = 2.75,
                      .start_per_group = 0,
                      .start_per_32_kib = 0};

const Fit convolution_fit{.wgmma_per_column = 0.39,
                          .short_wgmma = 17,
                          .short_wgmma_per_column = 0.237,
                          .least_step = 150,
                          .load_latency = 1300,
                          .cluster_wait = 150,
                          .lone_pingpong_factor = 1.14,
                          .row_of_taps_factor = 0.932,
                          .l2_bytes_per_cycle = 130,
                          .fill_bytes_per_cycle = 710,
                          .straddling_factor = 3.1,
                          .power_share = 0.56,
                          .gathered_row = 0.846,
                          .gathered_column = 0.28,
                          .missing_line = 3.7,
                          .store_start = 870,
                          .stored_byte = 0.022,
                          .stored_byte_when_busy = 0.0015,
                          .stored_byte_of_one_group = 0.021,
                          .part_sector_factor = 2.3,
                          .part_line_byte = 0.0059,
                          .hiding_share = 0.5,
                          .handover = 26,
                          .last_pingpong_factor = 0.057,
                          .last_deferred_factor = 0.865,
                          .segment = 1900,
                          .segment_element = 0.0052,
                          .slot_bytes = 9.7,
                          .reduction_microseconds = 0.5,
                          .memory_factor = 0.55,
                          .refetch_factor = 0.59,
                          .friction = 0.85,
                          .start = 0.2,
                          .cluster_start = 0.28,
                          .start_per_group = 0.51,
                          .start_per_32_kib = 1.02};

EpilogueCost epilogue_cost(bool has_own_functor, const std::optional<FusionOrder>& fusion) {
    const FusedSteps steps = fusion ? fusion->steps : FusedSteps{};
    if (steps.form == FusedSteps::Form::plain) return {has_own_functor ? cycles_with_loads_ahead : 0, true};
    if (needs_no_loop(steps) && steps.only_clamps) return {0, true};
    constexpr double slots_per_cycle = 128, loop_slots = 12, term_slots = 10;
    const double activating = activation_cost(steps.activation) / slots_per_cycle;
    // Unrolled, a part of it hides the latencies of the stores.
    if (needs_no_loop(steps)) return {0.9 * activating, true};
    return {activating + (loop_slots + term_slots * steps.terms) / slots_per_cycle, false, only_adds_residual(steps)};
}

SplitCosts costs_of(const Fit& fit, const Shape& shape, EpilogueCost epilogue, Loads loads, const Workload& work,
                    int workers, const Device& device) {
    const std::int64_t out_pitch = work.largest->out_matrix.ld * shape.out_bytes;
    // That loop waits for its loads, and the warpgroups of a tile wait side by side.
    if (epilogue.only_adds_residual && has_residual_loop(shape) && out_pitch % 16 == 0)
        epilogue.cycles = cycles_with_loads_ahead / shape.groups_per_tile;
    // Under load the clock stays well below its peak.
    const double cycle = 1 / (0.87 * device.clock_hz), bandwidth = device.memory_bytes_per_second;
    const int waves = ceil_div(work.tiles, workers);
    const double busy = smaller(1.0, 1.0 * work.tiles / workers);
    const double step = step_cycles(fit, shape, loads, *work.largest, waves, busy);

    const double elements = double(smaller(shape.config.tile.m, work.rows_in_tile)) * shape.config.tile.n;
    const double per_byte =
        (out_pitch % 32 == 0 ? 1 : fit.part_sector_factor) *
        (fit.stored_byte + fit.stored_byte_when_busy * busy + fit.stored_byte_of_one_group / shape.groups_per_tile);
    const double storing = fit.store_start + elements * (shape.out_bytes * per_byte + epilogue.cycles);
    // The other schedules hide all stores but the last, as far as the main loop is long enough. Only with ping-pong
    // does that include the arithmetic.
    const double finishing = shape.pingpong ? 0 : elements * epilogue.cycles, hidden = storing - finishing;
    const bool hides_none =
        shape.config.schedule == Schedule::cooperative || (!shape.pingpong && !epilogue.can_be_deferred);
    // Stores that are spread over a main loop bring the parts of a line to L2 at different times.
    const bool stores_lines = out_pitch % step_bytes == 0 && shape.piece_row_bytes == step_bytes;
    const double exposed =
        hides_none ? storing
                   : finishing + larger(hidden - fit.hiding_share * work.steps * step, 0.0) + fit.handover +
                         (stores_lines ? 0 : fit.part_line_byte * elements * shape.out_bytes) +
                         (shape.pingpong ? fit.last_pingpong_factor : fit.last_deferred_factor) * hidden / waves;
    const int columns = shape.cluster_tile().n;
    const double uncached = smaller(1.0, work.bytes / double(larger<std::size_t>(device.cache_bytes, 1)));
    return {.tiles = work.tiles,
            .steps = work.steps,
            .workers = workers,
            .step = step * cycle,
            .tile = exposed * cycle,
            .segment = (fit.segment + fit.segment_element * elements) * cycle,
            .slot = fit.slot_bytes * work.rows_in_tile * columns / bandwidth,
            .reduction = fit.reduction_microseconds * 1e-6,
            .memory = fit.memory_factor * work.bytes / bandwidth,
            .refetch = fit.refetch_factor * uncached * (work.rows_in_tile + columns) * step_bytes / bandwidth,
            .friction = fit.friction,
            // A split sets the idle multiprocessors to work, and they all draw on L2.
            .shared_step = step_cycles(fit, shape, loads, *work.largest, waves, 1) * cycle};
}

double start_seconds(const Fit& fit, const Shape& shape) {
    const double first_stage = fit.start_per_32_kib * shape.stage_bytes / (32 << 10);
    return 1e-6 * ((shape.config.cluster.size() > 1 ? fit.cluster_start : fit.start) +
                   fit.start_per_group * shape.consumer_groups + first_stage);
}

}  // namespace ck::detail::hopper
