// How the swapped GEMM spreads a problem over the GPU, and what that should cost.
#pragma once

#include <climits>
#include <cmath>

#include "ck/kernel/gemm/swapped/kernel.hpp"
#include "ops/gemm/hopper/cost_model.hpp"
#include "ops/gemm/hopper/resident_clusters.hpp"
#include "ops/fit_TEMP.hpp"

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
                round_up(larger(ceil_div(static_cast<int>(gemm.n), kernel.tile.n), grid.narrow_tiles), grid.neighbours.n)},
          rows(cut_of(gemm.m, tiles.m, kernel.tile.m, 1, kernel.a_k_major)),
          columns(cut_of(gemm.n, tiles.n, kernel.tile.n, grid.narrow_tiles > 0 ? stored_width : 64, kernel.b_k_major)) {}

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
inline double seconds_of(const CompiledGemm& kernel, const GemmGeometry& gemm, hopper::EpilogueCost epilogue, const Grid& grid, const Device& device) {
    const hopper::Shape& shape = kernel.shape;
    const auto [tiles, rows, columns] = Tiling(kernel, gemm, grid);
    const double clusters = 1.0 * tiles.size() / grid.neighbours.size() * double(gemm.batch);
    const double waves = std::ceil(clusters / hopper::resident_clusters(kernel.kernel, grid.cluster_size(), device));
    const double busy = clusters * grid.cluster_size() / waves / device.compute_units;
    const auto steps = double(ceil_div(ceil_div(gemm.k, shape.depth), grid.slices));

    // Lines that do not start at a multiple of 128 bytes touch two lines of the cache in each step.
    const auto lines_of = [](const Cut& cut, const MatrixGeometry& matrix) {
        return cut.side * (matrix.lines == 1 || matrix.ld * matrix.element_bytes % hopper::step_bytes == 0 ? 1 : FIT(20,1.7));
    };
    const double a_lines = lines_of(rows, gemm.a_matrix), b_lines = lines_of(columns, gemm.b_matrix);
    // Without clusters, blocks fill the GPU in order, and two neighbours that read the same lines are served together.
    const bool is_plain = grid.cluster_size() == 1;
    const double a_share = is_plain && tiles.m == 1 ? FIT(21,0.6) : grid.neighbours.n > 1 ? FIT(22,1.1) / grid.neighbours.n : is_plain ? FIT(44,0.9) : 1;
    const double b_share = is_plain && tiles.m > 1 ? (tiles.m % 2 == 0 ? FIT(23,0.6) : FIT(24,0.7)) : grid.neighbours.m > 1 ? FIT(22,1.1) / grid.neighbours.m : 1;
    const double from_l2 = FIT(25,2.6) * busy * (a_lines * a_share + b_lines * b_share);
    const double filling = FIT(26,1.5) * (a_lines / (grid.neighbours.n > 1 ? FIT(45,1.3) : 1) + b_lines / (grid.neighbours.m > 1 ? FIT(45,1.3) : 1));
    const double multiplying = 4.0 * shape.consumer_groups * shape.row_steps * larger(FIT(27,0.52) * kernel.tile.m, FIT(28,14) + FIT(29,0.22) * kernel.tile.m);
    const double waiting = larger(FIT(30,150), FIT(31,1200) / stages_of(shape.stage_bytes));
    const auto fourth = [](double value) { return value * value * value * value; };
    const double step = std::sqrt(std::sqrt(fourth(from_l2) + fourth(filling) + fourth(waiting) + fourth(multiplying))) +
                        FIT(46,0.05) * multiplying * busy + FIT(32,10) * (grid.neighbours.size() - 1);

    const double own_sums = 1.0 * rows.side * columns.side / grid.slices;
    const double joining = grid.slices == 1 ? 0 : FIT(33,500) + FIT(34,50) * grid.slices + FIT(35,0.15) * own_sums * (grid.slices - 1);
    const double finishing = FIT(36,0.03) * kernel.tile.size() + joining + own_sums * (FIT(37,0.06) + FIT(38,0.05) / shape.consumer_groups + epilogue.cycles);
    const double starting = FIT(39,3000) + FIT(47,100) * shape.consumer_groups + (is_plain ? 0 : FIT(40,200) + FIT(41,30) * grid.cluster_size());

    const double cycle = 1 / (0.87 * device.clock_hz);
    const double computing = waves * steps * step * cycle, moving = FIT(42,1.05) * bytes_moved(gemm) / device.memory_bytes_per_second;
    const double longer = larger(computing, moving), shorter = smaller(computing, moving);
    return longer + FIT(43,0.15) * shorter * shorter / longer + ((1 + FIT(48,1.0) * (waves - 1)) * starting + waves * finishing) * cycle;
}

}  // namespace ck::detail::swapped
