// The Hopper GEMM and convolution: a persistent kernel in which one thread loads tiles with TMA and warpgroups multiply
// them. The feed, the main loop and the writer plug in.
#pragma once

#include "ck/kernel/gemm/hopper/main_loop.hpp"
#include "ck/kernel/gemm/hopper/matrix_feed.hpp"
#include "ck/kernel/gemm/hopper/scheduler.hpp"
#include "ck/kernel/gemm/hopper/writer.hpp"

namespace ck::detail::hopper {

template <class Spec, class Feed = MatrixFeed<Spec>, class MainLoop = DefaultLoop<Spec>,
          class Writer = TileWriter<Spec, Feed>>
struct GemmKernel : Tiles<Spec> {
    using Params = typename Feed::Params;
    using Own = Tiles<Spec>;
    using Order = Scheduler<Spec, Feed>;
    using Own::type, Own::shape, Own::tile_m, Own::tile_n, Own::cluster_m, Own::cluster_n, Own::cluster_size;
    using ATile = typename Own::ATile;
    using BTile = typename Own::BTile;

    static constexpr int threads = shape.threads, shared_bytes = shape.shared_bytes,
                         blocks_per_unit = shape.config.blocks;
    static constexpr bool is_available = compiling_for_hopper;
    static constexpr int row_steps = shape.row_steps;
    static constexpr bool pingpong = shape.pingpong, promotes = shape.promotes;

    using Stages = Ring<shape.stages, shape.stage_bytes, cluster_size>;

    static_assert(size_of(type) > 1 || Spec::A::compute == Spec::B::compute, "8-bit operands must have one type");
    static_assert(tile_m == 16 || tile_m == 32 || tile_m == row_steps * wgmma_rows * shape.groups_per_tile,
                  "tile: M must be 16, 32, 64, 192 or a multiple of 128");
    static_assert(tile_n % 16 == 0 && tile_n <= 256, "tile: N must be a multiple of 16 up to 256");
    static_assert(shape.sum_registers + shape.held_registers + (promotes ? tile_n / 2 : 0) <=
                      (shape.consumer_groups == 3 ? (promotes ? 128 : 96) : 208 / blocks_per_unit),
                  "tile: the sums do not fit in registers under this schedule");
    static_assert(shape.stages >= 3, "tile: fewer than three stages fit in shared memory");
    static_assert(shape.stage_bytes + shape.staging_bytes >= ATile::slab_bytes,
                  "tile: wgmma would read past shared memory");
    static_assert(blocks_per_unit == 1 || shape.consumer_groups == 1, "blocks: 2 needs M of at most 64");

    /// Asks L2 for the first steps of B while the previous kernel may still run. B is most often a weight, which that
    /// kernel does not write, and if it does then L2 stays right.
    static CK_DEVICE void warm_cache(const Params& params) {
        Segment segment;
        // If several clusters share those columns, their requests would only get in the way.
        const bool is_shared = params.groups.only.m > tile_m * cluster_m;
        if (params.groups.count > 0 || is_shared || !Order::own_segments().pop(params.split, segment)) return;
        const Work work = Order::work_of(params, segment);
        if (constexpr int first_steps = 3; lane_index() < smaller(work.steps, first_steps)) {
            BTile::prefetch(params.groups.only.b, Own::b_source(work.origin.column, work.b_entry),
                            segment.first_step + lane_index());
        }
    }

    /// Each thread calls it once, unless it has exited. Then the barriers of the cluster are ready.
    static CK_DEVICE void meet() {
        sync_living_threads();
        if constexpr (cluster_size > 1) cluster_sync();
        if constexpr (blocks_per_unit == 1) gpu::release_next_kernel();
    }

    static CK_DEVICE void produce(const Params& params, Stages ring) {
        int acquired = -1;  // the first tile of the group whose maps were
        bool has_met = false;
        SegmentQueue queue = Order::own_segments();
        for (Segment segment; queue.pop(params.split, segment);) {
            const Work work = Order::work_of(params, segment);
            if (Feed::may_be_grouped && params.groups.count > 0 && work.group->first_tile != acquired) {
                acquired = work.group->first_tile;
                acquire(work.group->a);
                acquire(work.group->b);
            }
            Feed feed(params, work, segment.first_step);
            // Both as late as can be, since one thread takes half a microsecond to get here. For consumers, the arrival
            // of a stage shows that the wait is over.
            if (!has_met) meet();
            has_met = true;
            gpu::wait_for_previous_kernel();
            CK_NO_UNROLL
            for (int step = segment.first_step; step < segment.first_step + work.steps; ++step, ring.advance()) {
                feed.load(ring.data(), step, ring.acquire(work.loaded_bytes));
            }
        }
        if (!has_met) meet();
        // A neighbour that started earlier would warm the cache too soon.
        if constexpr (blocks_per_unit > 1) gpu::release_next_kernel();
        ring.drain();
    }

    static CK_DEVICE void consume(const Params& params, Stages ring, SharedAddress shared, int warp) {
        const Turns<pingpong> turns = turns_of(shared, warp / warps_per_group);
        const int first_slab = pingpong ? 0 : turns.group * row_steps;
        Writer writer(params, shared + shape.staging_offset + warp * 2 * shape.piece_bytes,
                      first_slab * wgmma_rows + warp % warps_per_group * warp_rows);

        SegmentQueue queue = Order::own_segments();
        Segment segment;
        for (int count = 0; queue.pop(params.split, segment); ++count) {
            const Work work = Order::work_of(params, segment);
            const int steps = uniform(work.steps);
            if (!turns.is_own(count)) {
                ring.skip(steps);
                continue;
            }
            turns.wait(count);
            // Multiplying rows past the edge would only draw power.
            if (uniform(smaller(work.rows - first_slab * wgmma_rows, work.columns)) <= 0) {
                ring.pass_on(steps);
                turns.end();
                continue;
            }
            if constexpr (Writer::writes_phases) {
                if (steps == 0) {
                    turns.end();
                    writer.write_zeros(work);
                    continue;
                }
            }
            writer.before_main_loop(segment, work);
            typename Own::Sums sums;
            MainLoop::multiply(
                sums, ring, steps, first_slab, [&]() CK_INLINE_LAMBDA { writer.between_steps(); },
                [&] { turns.end(); });
            writer.write(segment, work, sums);
        }
        writer.close();
    }

    static CK_DEVICE Turns<pingpong> turns_of(SharedAddress shared, int group) {
        return {shared + shape.barrier_offset + Stages::barrier_bytes, group};
    }

    /// Each launch finds the constant cache cold, and working out a tile reads one line after another, for over a
    /// microsecond in all. So each idle warp asks for one line at the start. The store only keeps the load alive.
    static CK_DEVICE void touch_params(const Params& params, int line, SharedAddress unused) {
        constexpr int line_words = 16, first = 3 * sizeof(CUtensorMap) / 4, last = sizeof(Params) / 4 - 1;
        const int word = reinterpret_cast<const int*>(&params)[smaller(first + line * line_words, last)];
        if (word == -1) *static_cast<volatile int*>(__cvta_shared_to_generic(unused)) = word;
    }

    static CK_DEVICE void clear_stages(std::byte* stages) {
        using Vector = Pack<std::uint32_t, 4>;
        for (int byte = gpu::thread_index() * sizeof(Vector); byte < shape.staging_offset;
             byte += threads * sizeof(Vector))
            Vector{}.store(stages + byte);
        publish_shared_writes();
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared_memory) {
        const auto shared = static_cast<SharedAddress>(__cvta_generic_to_shared(shared_memory));
        const Stages ring(shared, shared + shape.barrier_offset);
        const int warp = warp_index();

        // Without each __syncwarp, ptxas no longer knows that the warps are converged, and keeps their state out of the
        // uniform registers.
        if (warp == 1 && elect_one()) {
            ring.initialize(shape.groups_per_tile * warps_per_group);
            turns_of(shared, 0).initialize();
            publish_barriers();
        }
        __syncwarp();
        if (warp == 2 && elect_one()) {
            prefetch(params.groups.only.a);
            prefetch(params.groups.only.b);
        }
        __syncwarp();
        if constexpr (shape.config.taps > shape.passes) clear_stages(shared_memory);
        if (warp >= 3) touch_params(params, warp - 3, shared + shape.shared_bytes - 4);
        // A grouped problem's table is written by the kernel just before this one.
        if (params.groups.count > 0) gpu::wait_for_previous_kernel();

        if (warp < warps_per_group) {
            if constexpr (shape.consumer_groups > 1) shrink_registers<shape.producer_registers>();
            if (warp == 0) {
                if (elect_one()) produce(params, ring);
                return;
            }
            meet();
            if constexpr (Feed::may_be_grouped) {
                if (warp == 1) warm_cache(params);
            }
            if (warp == 2 && params.groups.only.out_has_map && elect_one()) prefetch(params.groups.only.out);
        } else {
            meet();
            if constexpr (shape.consumer_groups > 1) grow_registers<shape.consumer_registers>();
            consume(params, ring, shared, warp - warps_per_group);
        }
    }
};

}  // namespace ck::detail::hopper
