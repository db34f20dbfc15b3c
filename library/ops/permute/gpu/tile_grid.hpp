// What the host sides of the permutes through shared memory share.
#pragma once

#include "ck/kernel/permute/direct/tile_grid.hpp"
#include "ops/permute/box.hpp"

namespace ck::detail::direct {

inline Support require_countable(const PermuteGeometry& permute, const Box& box) {
    const std::int64_t reach = larger(input_side(permute).reach(box) * size_of(permute.signature.a[0].type),
                                      output_side(permute).reach(box) * size_of(permute.signature.out.type));
    if (reach >= (std::int64_t{1} << 32) - 64)
        return refuse("one tile would span ", reach, " bytes but its offsets have 32 bits; use a rows instance");
    if (tiles_of(permute, box) > 0x1p30) return refuse("the problem has more than 2^30 tiles; use a rows instance");
    return {};
}

inline TileGrid grid_of(const PermuteGeometry& permute, const Box& box) {
    TileGrid grid{.tiles = static_cast<int>(tiles_of(permute, box)), .rank = 0, .axes = {}};
    for (std::size_t i = 0; i < permute.axes.size(); ++i) {
        const PermuteAxis& axis = permute.axes[i];
        if (box[i] == axis.length) continue;
        grid.axes[grid.rank++] = {.tiles = FastDivisor(static_cast<int>(ceil_div(axis.length, box[i]))),
                                  .side = box[i],
                                  .last_start = axis.length - box[i],
                                  .in_stride = axis.in_stride * size_of(permute.signature.a[0].type),
                                  .out_stride = axis.out_stride * size_of(permute.signature.out.type)};
    }
    // Tiles in flight together then lie near each other in the output first, and in either tensor after that.
    const auto nearest_step = [](const TileGrid::Axis& axis) {
        return smaller(axis.in_stride, axis.out_stride) * axis.side;
    };
    for (int level = 1; level < grid.rank; ++level)
        std::swap(grid.axes[level],
                  *std::ranges::min_element(grid.axes + level, grid.axes + grid.rank, {}, nearest_step));
    return grid;
}

}  // namespace ck::detail::direct
