// How the swapped GEMM spreads a problem over the GPU, and what that should cost.
#pragma once

#include <climits>
#include <cmath>

#include "ck/kernel/gemm/swapped/kernel.hpp"
#include "ops/gemm/hopper/cost_model.hpp"
#include "ops/gemm/hopper/resident_clusters.hpp"

namespace ck::detail::swapped {

inline constexpr int max_cluster = 8;

struct Grid {
    Extent neighbours{1, 1};
    int slices = 1;
    /// Narrower than the instance's, to set more multiprocessors to work. 0 if they are not.
    int narrow_tiles = 0;

    int cluster_size() const { return neighbours.size() * slices; }
};

struct Tiling {
    Extent tiles;
    Cut rows, columns;

    Tiling(const CompiledGemm& kernel, const GemmGeometry& gemm, const Grid& grid)
        : tiles{round_up(ceil_div(static_cast<int>(gemm.m), kernel.tile.m), grid.neighbours.m),
                round_up(larger(ceil_div(static_cast<int>(gemm.n), kernel.tile.n), grid.narrow_tiles),
                         grid.neighbours.n)},
          rows(cut_of(gemm.m, tiles.m, kernel.tile.m, 1, kernel.a_k_major)),
          columns(cut_of(gemm.n, tiles.n, kernel.tile.n, grid.narrow_tiles > 0 ? stored_width : 64, kernel.b_k_major)) {
    }

    /// Lines along K can be cut evenly. The others come in slabs of 64.
    static Cut cut_of(std::int64_t length, int tiles, int most, int quantum, bool is_k_major) {
        const auto all = static_cast<int>(length);
        if (!is_k_major) return {all, most, INT_MAX};
        const int side = smaller(round_up(ceil_div(all, tiles), quantum), all);
        return {all, side, all - side};
    }
};

/// The terms follow the hardware, and their constants were fitted to the times of many grids on an H100. They are in
/// cycles.
inline double seconds_of(const CompiledGemm& kernel, const GemmGeometry& gemm, hopper::EpilogueCost epilogue,
                         const Grid& grid, const Device& device) {
    const hopper::Shape& shape = kernel.shape;
    const auto [tiles, rows, columns] = Tiling(kernel, gemm, grid);
    const double clusters = 1.0 * tiles.size() / grid.neighbours.size() * double(gemm.batch);
    const double waves = std::ceil(clusters / hopper::resident_clusters(kernel.kernel, grid.cluster_size(), device));
    const double busy = clusters * grid.cluster_size() / waves / device.compute_units;
    const auto steps = double(ceil_div(ceil_div(gemm.k, shape.depth), grid.slices));

    // Lines that do not start at a multiple of 128 bytes touch two lines of the cache in each step.
    const auto lines_of = [](const Cut& cut, const MatrixGeometry& matrix) {
        return cut.side * (matrix.lines == 1 || matrix.ld * matrix.element_bytes % hopper::step_bytes == 0 ? 1 : 1.78);
    };
    const double a_lines = lines_of(rows, gemm.a_matrix), b_lines = lines_of(columns, gemm.b_matrix);
    // Without clusters, blocks fill the GPU in order, and two neighbours that read the same lines are served together.
    const bool is_plain = grid.cluster_size() == 1;
    const auto share_of = [](int sharers, bool is_read_together) {
        return sharers > 1 ? 0.715 / sharers : is_read_together ? 0.17 : 1;
    };
    const double a_share = share_of(grid.neighbours.n, is_plain && tiles.m == 1),
                 b_share = share_of(grid.neighbours.m, is_plain && tiles.m > 1);
    const double from_l2 = 3.66 * busy * (a_lines * a_share + b_lines * b_share);
    const double filling =
        1.37 * (a_lines / (grid.neighbours.n > 1 ? 2.1 : 1) + b_lines / (grid.neighbours.m > 1 ? 2.1 : 1));
    const double multiplying =
        4.0 * shape.consumer_groups * shape.row_steps * larger(0.486 * kernel.tile.m, 28.1 + 0.128 * kernel.tile.m);
    const double waiting = larger(255, 1540 / stages_of(shape.stage_bytes));
    const auto fourth = [](double value) { return value * value * value * value; };
    const double step =
        std::sqrt(std::sqrt(fourth(from_l2) + fourth(filling) + fourth(waiting) + fourth(multiplying))) +
        0.0421 * multiplying * busy + 3.56 * (grid.neighbours.size() - 1);

    const double own_sums = 1.0 * rows.side * columns.side / grid.slices;
    const double joining = grid.slices == 1 ? 0 : 1040 + 203 * grid.slices + 0.185 * own_sums * (grid.slices - 1);
    const double finishing =
        0.172 * kernel.tile.size() + joining + own_sums * (0.0296 + 0.0638 / shape.consumer_groups + epilogue.cycles);
    const double starting = 2170 + 394 * shape.consumer_groups + (is_plain ? 0 : 558 + 67.3 * grid.cluster_size());

    const double cycle = 1 / (0.87 * device.clock_hz);
    const double computing = waves * steps * step * cycle, moving = bytes_moved(gemm) / device.memory_bytes_per_second;
    const double longer = larger(computing, moving), shorter = smaller(computing, moving);
    return longer + 0.217 * shorter * shorter / longer + waves * (starting + finishing) * cycle;
}

}  // namespace ck::detail::swapped
