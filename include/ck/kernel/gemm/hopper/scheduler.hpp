// Which tiles a block takes, and which of its warpgroups takes each.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"
#include "ck/kernel/gemm/hopper/tiles.hpp"

namespace ck::detail::hopper {

/// The producer and each consumer walk the block's segments in the same order.
template <class Spec, class Feed>
struct Scheduler {
    using Params = typename Feed::Params;
    using Own = Tiles<Spec>;
    static constexpr int cluster_size = Own::cluster_size, cluster_m = Own::cluster_m, cluster_n = Own::cluster_n;

    static CK_DEVICE SegmentQueue own_segments() {
        return {gpu::block_index() / cluster_size, gpu::block_count() / cluster_size};
    }

    /// Renumbers the segment's tile if the problem is grouped.
    static CK_DEVICE Work work_of(const Params& params, Segment& segment) {
        if constexpr (Feed::may_be_grouped) {
            if (params.groups.count > 0) segment.tile = params.interleaving[segment.tile];
        }
        return params.groups.with_group_of(segment.tile, [&](const GemmGroup& group) {
            const TileIndex index = group.order[segment.tile - group.first_tile];
            const TileOrigin origin{index.entry, (index.row * cluster_m + Own::cluster_row()) * Own::tile_m,
                                    (index.column * cluster_n + Own::cluster_column()) * Own::tile_n};
            int whole_steps = group.steps;
            if constexpr (Feed::has_phases) whole_steps = Feed::steps_of(params, index.entry);
            return Work{.group = &group,
                        .origin = origin,
                        .steps = segment.is_whole() ? whole_steps : segment.steps,
                        .loaded_bytes = group.loaded_bytes,
                        .rows = group.m - origin.row,
                        .columns = group.n - origin.column,
                        .a_entry = group.a_is_batched ? index.entry : 0,
                        .b_entry = group.b_is_batched ? index.entry : 0};
        });
    }
};

/// Under the ping-pong schedule, two warpgroups take every other tile, and take turns at the matrix unit. Under the
/// others it is always every warpgroup's turn.
template <bool IsPingPong>
struct Turns {
    SharedAddress barriers;
    int group;

    CK_DEVICE void initialize() const {
        for (int one = 0; IsPingPong && one < 2; ++one) barrier_of(one).initialize(warps_per_group);
    }

    /// `count` numbers the block's tiles.
    CK_DEVICE bool is_own(int count) const { return !IsPingPong || count % 2 == group; }

    /// Group 0 has the first turn without being given it.
    CK_DEVICE void wait(int count) const {
        if constexpr (IsPingPong) barrier_of(group).wait((count + 3) / 2 % 2);
    }

    /// After the last wgmma of a tile has been issued.
    CK_DEVICE void end() const {
        if (IsPingPong && lane_index() == 0) barrier_of(group ^ 1).arrive();
    }

private:
    CK_DEVICE Barrier barrier_of(int one) const { return {barriers + one * Barrier::bytes}; }
};

}  // namespace ck::detail::hopper
