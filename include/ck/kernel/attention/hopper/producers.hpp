// The warps of the Hopper attention kernel that move its tiles.
#pragma once

#include "ck/kernel/arch/hopper/copies.hpp"
#include "ck/kernel/attention/hopper/layout.hpp"

namespace ck::detail::attention {

/// Works are dealt out to the blocks forwards and backwards by turns, which evens out their growing or shrinking.
template <class Act>
CK_DEVICE void for_each_work(const Params& params, Act act) {
    const int blocks = gpu::block_count();
    int place = gpu::block_index();
    if (params.has_device_lengths()) gpu::wait_for_previous_kernel();
    CK_NO_UNROLL
    for (int first = 0; first + place < params.grid.works(); first += blocks, place = blocks - 1 - place) {
        const Work work = params.work_at(first + place);
        gpu::wait_for_previous_kernel();
        if (work.exists()) act(work);
    }
}

/// One thread. It describes each work to the consumers, loads its queries, and stores the results that took their
/// place.
template <class Spec>
struct QueryMover {
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static constexpr int slab_bytes = shape.rows * slab_row_bytes;

    const HopperParams& params;
    const Stages<Spec>& stages;

    CK_DEVICE void run() const {
        unsigned number = 0;
        for_each_work(params.all, [&](const Work& work) CK_INLINE_LAMBDA {
            stages.work(number) = work;
            // Its stage may be in use until just before the queries are needed.
            for (int slab = 0; number >= shape.q_stages && slab < shape.head_slabs; ++slab)
                hopper::tma_prefetch_4d(params.q, corner_of(work, slab));
            const hopper::Barrier done = acquire(number, shape.head_slabs * params.q_box_bytes);
            const hopper::SharedAddress to = stages.queries(number++).data();
            CK_UNROLL
            for (int slab = 0; slab < shape.head_slabs; ++slab)
                hopper::tma_load_4d(to + slab * slab_bytes, params.q, corner_of(work, slab), done);
        });
        stages.work(number) = {};
        CK_NO_UNROLL
        for (unsigned last = number + shape.q_stages; number < last; ++number) acquire(number, 0);
    }

    static CK_DEVICE hopper::Coordinates4 corner_of(const Work& work, int slab) {
        return {{slab * slab_columns, work.first_head, work.queries.first + work.positions.first, work.queries.entry}};
    }

    /// The stage of that work, once the results of an earlier one have left it.
    CK_DEVICE hopper::Barrier acquire(unsigned number, int bytes) const {
        const auto ring = stages.queries(number);
        const hopper::Barrier done = ring.acquire(bytes);
        if (!shape.can_stage_results || !params.stages_results || number < shape.q_stages) return done;
        const Work& earlier = stages.work(number - shape.q_stages);
        if (earlier.is_split()) return done;
        CK_UNROLL
        for (int slab = 0; slab < shape.value_slabs; ++slab)
            hopper::tma_store_4d(params.out, corner_of(earlier, slab), ring.data() + slab * slab_bytes);
        hopper::close_store_group();
        hopper::wait_for_stores<0>();
        return done;
    }
};

/// A whole warp. Each lane looks up and loads one piece of a block.
template <class Spec>
struct KeyLoader {
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static_assert(shape.keys <= 8 * hopper::warp_size, "tile: a block has at most 256 keys");

    const HopperParams& params;
    Stages<Spec> stages;

    CK_DEVICE void run() {
        for_each_work(params.all, [&](const Work& work) CK_INLINE_LAMBDA {
            const int end = hopper::uniform(work.blocks.end), kv_head = hopper::uniform(work.kv_head);
            const int own_key = smaller(hopper::lane_index() * params.piece, shape.keys - 1);
            CK_NO_UNROLL
            for (int block = hopper::uniform(work.blocks.first); block < end; ++block) {
                const Rows piece = params.all.place_of(work, block * shape.keys + own_key);
                load<shape.head_slabs>(params.k, kv_head, piece);
                load<shape.value_slabs>(params.v, kv_head, piece);
            }
        });
    }

    template <int Slabs>
    CK_DEVICE void load(const CUtensorMap& map, int kv_head, Rows own) {
        hopper::Barrier done{};
        if (hopper::lane_index() == 0) done = stages.keys.acquire(Slabs * shape.keys * slab_row_bytes);
        __syncwarp();
        done.address = hopper::from_lane(static_cast<int>(done.address), 0);
        const int key = hopper::lane_index() * params.piece;
        if (key < shape.keys) {
            CK_UNROLL
            for (int slab = 0; slab < Slabs; ++slab)
                hopper::tma_load_4d(stages.keys.data() + (slab * shape.keys + key) * slab_row_bytes, map,
                                    {{slab * slab_columns, kv_head, own.first, own.entry}}, done);
        }
        __syncwarp();
        stages.keys.advance();
    }
};

}  // namespace ck::detail::attention
