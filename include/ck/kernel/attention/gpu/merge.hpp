// The second pass of attention whose keys were split. The order in which it adds depends only on the lengths.
#pragma once

#include "ck/kernel/attention/gpu/scores.hpp"

namespace ck::detail::attention {

struct MergeParams : Params {
    /// The neighbouring lanes that share four columns, so that none waits for many loads in turn.
    FastDivisor lanes;
    FastDivisor row_threads, tile_blocks;
};

/// A block has a part of one tile.
template <DataType Type>
struct MergeKernel : gpu::PlainKernel {
    using Params = MergeParams;
    static constexpr int threads = 128;

    static CK_DEVICE void run(const Params& params, std::byte*) {
        gpu::release_next_kernel();
        const int lanes = params.lanes.divisor();
        const auto [first_tile, block] = params.tile_blocks.divide(gpu::block_index());
        const auto [own_row, place] = params.row_threads.divide(block * threads + gpu::thread_index());
        const auto [run, lane] = params.lanes.divide(place);
        const int column = run * Merged::columns, step = params.tile_blocks.divide(gpu::block_count()).quotient;
        for (int tile = first_tile; tile < params.grid.split_tiles(); tile += step) {
            // The first pass has waited for the lengths before it let this one start.
            const MergedRow row(params, tile, own_row);
            gpu::wait_for_previous_kernel();
            Merged total;
            if (row.exists()) total = Merged::of_splits(params, row, column, lane, lanes);
            for (int distance = 1; distance < lanes; distance *= 2) {
                Merged other{{of_lane(total.running.maximum, distance), of_lane(total.running.weight, distance)}};
                for (int i = 0; i < Merged::columns; ++i) other.sums[i] = of_lane(total.sums[i], distance);
                total.add(other, params.exponent_scale());
            }
            if (lane == 0 && row.exists()) total.write<Type>(params, row.work.queries, row.query, column);
        }
    }
};

}  // namespace ck::detail::attention
