// How a norm, a softmax or a reduction is spread over a GPU, and what that should cost.
#pragma once

#include <bit>

#include "ck/kernel/norm/gpu/instance.hpp"
#include "ops/norm/passes.hpp"

namespace ck::detail::norm {

struct Grid {
    int lanes = 1, teams = 1, segments = 1, workers_per_segment = 1;
};

class GridSearch {
public:
    GridSearch(const CompiledRows& kernel, const RowGeometry& geometry, const Walk& walk, const Device& device)
        : kernel_(kernel), config_(kernel.config), geometry_(geometry), walk_(walk), device_(device) {}

    /// Both in vectors, along whichever these lie.
    std::int64_t cells() const {
        return larger<std::int64_t>(walk_.kept.count() / (is_across() ? config_.vector : 1), 1);
    }
    std::int64_t length() const {
        return larger<std::int64_t>(walk_.folded.count() / (is_across() ? 1 : config_.vector), 1);
    }
    std::int64_t batches(int lanes) const { return ceil_div(length(), lanes * config_.depth); }

    std::pair<Grid, double> best(std::optional<int> segments) const {
        std::pair<Grid, double> best{{}, INFINITY};
        const auto consider = [&](int lanes, int teams) {
            const std::int64_t filling = resident_blocks(lanes * teams) / ceil_div(cells(), teams);
            for (const std::int64_t wanted : {std::int64_t{1}, filling / 2, filling, 2 * filling + 1}) {
                const Grid grid = settled(lanes, teams, segments.value_or(larger<std::int64_t>(wanted, 1)));
                if (const double own = seconds(grid); own < best.second) best = {grid, own};
            }
        };
        const int most = most_threads(config_);
        // Each lane takes two elements at the ends of a ragged row.
        const auto needed = static_cast<int>(
            std::clamp<std::int64_t>(ceil_div(length(), config_.depth),
                                     is_packed() && config_.rows == Packing::ragged ? config_.vector : 1, most));
        if (is_across()) {
            for (int limit = 4; limit <= most; limit *= 2) {
                const auto teams = static_cast<int>(ceil_div(cells(), ceil_div(cells(), limit)));
                consider(smaller(needed, most / teams), teams);
            }
            return best;
        }
        const int fewest =
            needed <= merged_lanes ? static_cast<int>(std::bit_ceil(unsigned(needed))) : round_up(needed, merged_lanes);
        for (const int lanes : {fewest, fewest < merged_lanes ? 2 * fewest
                                        : is_packed()         ? fewest
                                                              : smaller(fewest, 256)}) {
            // A block is whole sets of merged lanes, and smaller if there are too few to go round.
            const int unit = ceil_div(merged_lanes, lanes);
            const auto units =
                smaller<std::int64_t>(256 / (lanes * unit), ceil_div(cells(), unit * device_.compute_units));
            consider(lanes, unit * larger(static_cast<int>(units), 1));
        }
        return best;
    }

    std::int64_t resident_blocks(int threads) const {
        return std::int64_t{device_.compute_units} * smaller(config_.blocks * 256 / round_up(threads, 32), 16);
    }

private:
    bool is_across() const { return config_.lanes == Orientation::across; }
    bool is_packed() const { return config_.is_packed(); }

    Grid settled(int lanes, int teams, std::int64_t wanted) const {
        // A thread that adds up gradients has one batch, and takes as many cells as it can.
        const bool adds = walk_.gradients == GradientSource::workers;
        const int segments = settled_segments(geometry_, batches(lanes), adds ? batches(lanes) : wanted);
        const std::int64_t blocks = adds ? resident_blocks(lanes * teams) : is_packed() ? 1 << 30 : 1 << 22;
        return {lanes, teams, segments,
                static_cast<int>(std::clamp<std::int64_t>(blocks / segments, 1, ceil_div(cells(), teams)))};
    }

    /// The bytes that memory moves for each one that is wanted.
    double waste(const Grid& grid) const {
        const int bytes = size_of(geometry_.context.x.type);
        const Axis& fastest = (is_across() ? walk_.kept : walk_.folded).items[0];
        const double side_by_side = double(is_across() ? grid.teams : grid.lanes) * config_.vector;
        if (const std::int64_t step = fastest.step.of[in_x]; step > 1)
            return double(smaller<std::int64_t>(step, 32 / bytes));
        if (is_across()) {
            // A wave of single elements mostly starts and ends within a sector.
            const double ragged = config_.vector == 1 && walk_.run_length * bytes % 32 != 0 ? 0.25 : 0;
            const double strip = smaller(side_by_side, double(walk_.run_length)) * bytes;
            return 1 + ragged + (grid.teams >= cells() ? 0 : 12 / strip);
        }
        const double run = walk_.folded.rank > 1 ? 32 / (double(fastest.length) * bytes) : 0;
        return 1 + run + 3 / (side_by_side * bytes);
    }

    double seconds(const Grid& grid) const {
        const Context& context = geometry_.context;
        const Passes passes(geometry_, walk_, kernel_.has_doubles, grid.segments, grid.workers_per_segment);
        const int threads = round_up(grid.lanes * grid.teams, 32);
        const double tasks = double(ceil_div(cells(), grid.teams)) * grid.segments,
                     resident = double(resident_blocks(threads));
        const double each = double(ceil_div(batches(grid.lanes), grid.segments));
        const double launches = passes.is_split() && passes.maps() ? 2 : 1,
                     steps = passes.maps() && !context.uses_running ? 2 : 1;
        const double loads = launches == 2 ? 2 * each : steps * (each - 1) + 1;

        const double count = double(geometry_.rows) * double(geometry_.length);
        const auto bytes_of = [&](const Ref& tensor) { return tensor.exists ? count * size_of(tensor.type) : 0; };
        const double read = bytes_of(context.x) + bytes_of(context.second);
        const double between_reads = launches == 2 ? read : read * smaller(resident / tasks, 1.0);
        const double misses = 1 - 0.6 * smaller(0.5 * double(device_.cache_bytes) / (between_reads + 1), 1.0);
        const double traffic =
            (read * (1 + (loads / each - 1) * misses) + bytes_of(context.out) + bytes_of(context.sum)) * waste(grid);
        const double moving = traffic / (0.9 * device_.memory_bytes_per_second);

        const double merging = is_across() ? 0.6e-6 + 8e-9 * grid.lanes : grid.lanes > merged_lanes ? 0.4e-6 : 0.25e-6;
        const double waiting = (tasks > 8 * resident ? tasks / resident : std::ceil(tasks / resident)) *
                               (0.8e-6 * loads + launches * merging);

        const bool is_ragged = config_.rows == Packing::ragged;
        const double addressing = config_.axes == 0 ? 80 : is_packed() ? 4 : 4 + 4 * config_.axes;
        // The parameters of a ragged row are read one at a time.
        const int singly =
            is_ragged && walk_.weighing == Weighing::by_element ? context.weight.exists + context.bias.exists : 0;
        const double per_vector = addressing + config_.vector * ((config_.fused != 0 ? 8 : 6) + 2.5 * singly);
        const double per_task = is_across() ? 150 + 200.0 * config_.vector / grid.lanes
                                            : (is_ragged     ? 170
                                               : is_packed() ? 100
                                                             : 400) +
                                                  15 * std::log2(grid.lanes);
        const double issuing = tasks * threads * (steps * each * config_.depth * per_vector + launches * per_task) /
                               (100 * device_.compute_units * device_.clock_hz);

        // Teams that share a wave go through the cache one after another.
        const double in_turn = is_across() || grid.lanes >= merged_lanes
                                   ? 0
                                   : tasks * grid.teams * each * config_.depth * (passes.maps() ? 2.2 : 0.7) /
                                         (device_.compute_units * device_.clock_hz);

        const double finishes = (passes.is_split() ? 1 : 0) + (passes.sums_gradients() ? 1 : 0);
        const double finishing =
            2e-6 * finishes + 6 * double(passes.workspace_bytes()) / device_.memory_bytes_per_second;
        // These two work out more before their first load.
        const bool starts_slowly = config_.spreads() || config_.axes == 0;
        return (starts_slowly ? 1.7e-6 : 1.2e-6) * launches + finishing +
               std::cbrt(std::pow(moving, 3) + std::pow(waiting, 3) + std::pow(larger(issuing, in_turn), 3));
    }

    const CompiledRows& kernel_;
    const Config& config_;
    const RowGeometry& geometry_;
    const Walk& walk_;
    const Device& device_;
};

}  // namespace ck::detail::norm
