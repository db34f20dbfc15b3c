// Where the tiles of a permute lie.
#pragma once

#include "ck/kernel/permute/direct/values.hpp"

namespace ck::detail::direct {

struct Corner {
    const std::byte* in;
    std::byte* out;
};

struct TileGrid {
    /// The last tile of an axis is moved back to overlap the one before, so every tile is whole. Strides are in bytes.
    struct Axis {
        FastDivisor tiles;
        std::int64_t side, last_start;
        std::int64_t in_stride, out_stride;
    };

    int tiles, rank;
    Axis axes[max_permute_rank];

    CK_DEVICE Corner corner_of(Corner corner, int tile) const {
        CK_NO_UNROLL
        for (int level = 0; level < rank; ++level) {
            const Axis axis = axes[level];
            const auto [outer, position] = axis.tiles.divide(tile);
            const std::int64_t start = smaller(position * axis.side, axis.last_start);
            corner = {corner.in + start * axis.in_stride, corner.out + start * axis.out_stride};
            tile = outer;
        }
        return corner;
    }
};

}  // namespace ck::detail::direct
