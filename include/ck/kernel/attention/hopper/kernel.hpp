// Attention on Hopper: a persistent kernel in which one thread loads queries with TMA, another loads keys and values,
// and one to three warpgroups multiply them.
#pragma once

#include "ck/kernel/attention/gpu/merge.hpp"
#include "ck/kernel/attention/hopper/consumer.hpp"

namespace ck::detail::attention {

template <class Spec>
struct HopperKernel {
    using Params = HopperParams;
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static constexpr int threads = shape.threads, shared_bytes = shape.shared_bytes,
                         blocks_per_unit = shape.config.blocks;
    static constexpr bool is_available = hopper::compiling_for_hopper;

    /// Works are dealt out to the blocks forwards and backwards by turns, which evens out their growing or shrinking.
    template <class Act>
    static CK_DEVICE void for_each_work(const attention::Params& params, Act act) {
        const int blocks = gpu::block_count();
        int place = gpu::block_index();
        CK_NO_UNROLL
        for (int first = 0; first + place < params.grid.works(); first += blocks, place = blocks - 1 - place) {
            const Work work = params.work_at(first + place);
            if (work.exists()) act(work);
        }
    }

    static CK_DEVICE void load_queries(const Params& params, const Stages<Spec>& stages) {
        unsigned number = 0;
        for_each_work(params.all, [&](const Work& work) CK_INLINE_LAMBDA {
            stages.work(number) = work;
            const auto ring = stages.queries(number++);
            const auto corner = [&](int slab) CK_INLINE_LAMBDA {
                return hopper::Coordinates4{{slab * slab_columns, work.first_head,
                                             work.queries.first + work.positions.first, work.queries.entry}};
            };
            // With one stage, the warpgroups will soon wait for this load.
            for (int slab = 0; shape.q_stages == 1 && slab < shape.head_slabs; ++slab)
                hopper::tma_prefetch_4d(params.q, corner(slab));
            const hopper::Barrier done = ring.acquire(shape.head_slabs * params.q_box_bytes);
            CK_UNROLL
            for (int slab = 0; slab < shape.head_slabs; ++slab)
                hopper::tma_load_4d(ring.data() + slab * shape.rows * slab_row_bytes, params.q, corner(slab), done);
        });
        stages.work(number) = {};
        stages.queries(number).acquire(0);
    }

    template <int Slabs>
    static CK_DEVICE void load_block(const Params& params, const CUtensorMap& map, const Work& work, int block,
                                     typename Stages<Spec>::KeyRing& ring) {
        const hopper::Barrier done = ring.acquire(Slabs * shape.keys * slab_row_bytes);
        CK_NO_UNROLL
        for (int key = 0; key < shape.keys; key += params.piece) {
            const Rows place = params.all.place_of(work, block * shape.keys + key);
            CK_UNROLL
            for (int slab = 0; slab < Slabs; ++slab)
                hopper::tma_load_4d(ring.data() + (slab * shape.keys + key) * slab_row_bytes, map,
                                    {{slab * slab_columns, work.kv_head, place.first, place.entry}}, done);
        }
        ring.advance();
    }

    static CK_DEVICE void load_keys_and_values(const Params& params, Stages<Spec> stages) {
        for_each_work(params.all, [&](const Work& work) CK_INLINE_LAMBDA {
            CK_NO_UNROLL
            for (int block = work.blocks.first; block < work.blocks.end; ++block) {
                load_block<shape.head_slabs>(params, params.k, work, block, stages.keys);
                load_block<shape.value_slabs>(params, params.v, work, block, stages.keys);
            }
        });
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        const int warp = hopper::warp_index();
        const Stages<Spec> stages{shared};
        // Without each __syncwarp, ptxas no longer knows that the warps are converged.
        if (warp == 0 && hopper::elect_one()) {
            stages.queries(0).initialize(shape.consumer_warps);
            stages.keys.initialize(shape.consumer_warps);
            hopper::publish_barriers();
        }
        __syncwarp();
        if (warp == 1 && hopper::elect_one()) {
            hopper::prefetch(params.q);
            hopper::prefetch(params.k);
            hopper::prefetch(params.v);
        }
        __syncwarp();
        gpu::block_barrier();
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        if (warp >= shape.consumer_warps) {
            if constexpr (shape.trades_registers) hopper::shrink_registers<shape.groups == 2 ? 40 : 32>();
            if (warp == shape.consumer_warps && hopper::elect_one()) {
                load_queries(params, stages);
            } else if (warp == shape.consumer_warps + 1 && hopper::elect_one()) {
                load_keys_and_values(params, stages);
            }
        } else {
            if constexpr (shape.trades_registers) hopper::grow_registers<shape.groups == 2 ? 232 : 160>();
            Consumer<Spec>(params, stages).run();
        }
    }
};

struct CompiledHopper {
    HopperShape shape;
    gpu::KernelHandle attend, merge;
};

CK_API extern KernelFamily hopper_family;

template <class Spec>
struct HopperInstance {
    static constexpr CompiledHopper kernel{HopperKernel<Spec>::shape, gpu::handle_of<HopperKernel<Spec>>,
                                           gpu::handle_of<MergeKernel<Spec::type>>};
    static constexpr InstanceRecord record = make_record<Spec>(hopper_family, &kernel, 1000);
};

}  // namespace ck::detail::attention
