// The Hopper GEMM and convolution: a persistent kernel in which one thread loads tiles with TMA and warpgroups multiply
// them.
#pragma once

#include "ck/kernel/hopper/matrix_feed.hpp"
#include "ck/kernel/hopper/ring.hpp"

namespace ck::detail::hopper {

template <class Spec, class Feed = MatrixFeed<Spec>>
struct GemmKernel : Tiles<Spec> {
    using Params = typename Feed::Params;
    using Own = Tiles<Spec>;
    using Own::cluster_row, Own::cluster_column;
    using Own::type, Own::shape, Own::tile_m, Own::tile_n, Own::cluster_m, Own::cluster_n, Own::cluster_size;
    using ATile = typename Own::ATile;
    using BTile = typename Own::BTile;

    static constexpr int threads = shape.threads, shared_bytes = shape.shared_bytes,
                         blocks_per_unit = shape.config.blocks;
    static constexpr bool is_available = compiling_for_hopper;
    static constexpr int row_steps = shape.row_steps;
    static constexpr bool pingpong = shape.pingpong, promotes = shape.promotes;
    static constexpr bool deferred = shape.config.schedule == Schedule::deferred;
    /// The rows of a phase lie apart in the output, and a phase may have no steps.
    static constexpr bool scatters = Feed::has_phases && Spec::Output::is_plain && !deferred;
    /// Between two rows of an image, the product then has rows that are no pixel.
    static constexpr bool always_scatters = shape.passes > 1;

    using Stages = Ring<shape.stages, shape.stage_bytes, cluster_size>;
    using Text = WgmmaText<tile_n, type, Own::a_k_major, Own::b_k_major>;
    using Writer = TileWriter<typename Spec::Output, GemmKernel>;
    using Sum = typename Spec::Sum;
    using Sums = typename Writer::Sums;

    static_assert(size_of(type) > 1 || Spec::A::compute == Spec::B::compute, "8-bit operands must have one type");
    static_assert(tile_m == 16 || tile_m == 32 || tile_m == row_steps * wgmma_rows * shape.groups_per_tile,
                  "tile: M must be 16, 32, 64, 192 or a multiple of 128");
    static_assert(tile_n % 16 == 0 && tile_n <= 256, "tile: N must be a multiple of 16 up to 256");
    static_assert(tile_n / 2 * (row_steps + (promotes ? 1 : 0)) +
                          (deferred ? row_steps * tile_n * shape.out_bytes / 8 : 0) <=
                      (shape.consumer_groups == 3 ? (promotes ? 128 : 96) : 208 / blocks_per_unit),
                  "tile: the sums do not fit in registers under this schedule");
    static_assert(shape.stages >= 3, "tile: fewer than three stages fit in shared memory");
    static_assert(shape.stage_bytes + shape.staging_bytes >= ATile::slab_bytes,
                  "tile: wgmma would read past shared memory");
    static_assert(blocks_per_unit == 1 || shape.consumer_groups == 1, "blocks: 2 needs M of at most 64");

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
            const TileOrigin origin{index.entry, (index.row * cluster_m + cluster_row()) * tile_m,
                                    (index.column * cluster_n + cluster_column()) * tile_n};
            int whole_steps = group.steps;
            if constexpr (Feed::has_phases) whole_steps = Feed::steps_of(params, index.entry);
            return Work{.group = &group,
                        .origin = origin,
                        .steps = segment.is_whole() ? whole_steps : segment.steps,
                        .step_bytes = group.step_bytes,
                        .rows = group.m - origin.row,
                        .columns = group.n - origin.column,
                        .a_entry = group.a_is_batched ? index.entry : 0,
                        .b_entry = group.b_is_batched ? index.entry : 0};
        });
    }

    /// Asks L2 for the first steps of B while the previous kernel may still run. B is most often a weight, which that
    /// kernel does not write, and if it does then L2 stays right.
    static CK_DEVICE void warm_cache(const Params& params) {
        Segment segment;
        // If several clusters share those columns, their requests would only get in the way.
        const bool is_shared = params.groups.only.m > tile_m * cluster_m;
        if (params.groups.count > 0 || is_shared || !own_segments().pop(params.split, segment)) return;
        const Work work = work_of(params, segment);
        if (constexpr int first_steps = 3; lane_index() < smaller(work.steps, first_steps)) {
            BTile::prefetch(params.groups.only.b, Own::b_source(work.origin.column, work.b_entry),
                            segment.first_step + lane_index());
        }
    }

    static CK_DEVICE void produce(const Params& params, Stages ring) {
        const GemmGroup* acquired = &params.groups.only;
        SegmentQueue queue = own_segments();
        for (Segment segment; queue.pop(params.split, segment);) {
            const Work work = work_of(params, segment);
            if (Feed::may_be_grouped && work.group != acquired) {
                acquired = work.group;
                acquire(acquired->a);
                acquire(acquired->b);
            }
            Feed feed(params, work, segment.first_step);
            // As late as can be. For consumers, the arrival of a stage shows that the wait is over.
            gpu::wait_for_previous_kernel();
            CK_NO_UNROLL
            for (int step = segment.first_step; step < segment.first_step + work.steps; ++step, ring.advance()) {
                feed.load(ring.data(), step, ring.acquire(work.step_bytes));
            }
        }
        // A neighbour that started earlier would warm the cache too soon.
        if constexpr (blocks_per_unit > 1) gpu::release_next_kernel();
        ring.drain();
    }

    template <int Count>
    static CK_DEVICE void start_wgmmas(Sum (&sums)[Count][tile_n / 2], SharedAddress stage, int first_slab,
                                       bool overwrite) {
        constexpr int parts = step_bytes / wgmma_depth_bytes;
        wgmma_fence();
        CK_UNROLL
        for (int number = 0; number < shape.passes * parts; ++number) {
            const int pass = number / parts, part = number % parts;
            const std::uint64_t b = BTile::descriptor(stage + shape.a_bytes, pass * shape.b_bytes, part);
            CK_UNROLL
            for (int i = 0; i < Count; ++i) {
                const std::uint64_t a = ATile::descriptor(stage + first_slab * ATile::slab_bytes,
                                                          i * ATile::slab_bytes + pass * step_bytes, part);
                Wgmma<tile_n>::template issue<Text>(sums[i], a, b, number > 0 || !overwrite);
            }
        }
        wgmma_commit();
    }

    /// `after_last_start` runs as soon as the matrix unit has been given all of this tile.
    template <class Signal>
    static CK_DEVICE void multiply(Sums& sums, Stages& ring, int steps, int first_slab, Writer& writer,
                                   Signal after_last_start) {
        int previous = 0;
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            const SharedAddress stage = uniform(ring.data());
            ring.wait_until_full();
            start_wgmmas(sums, stage, first_slab, step == 0);
            // Hand back the previous stage, not this one: the wgmmas just issued are still reading this one.
            wgmma_wait<1>();
            if (step > 0) ring.release(previous);
            previous = ring.stage();
            if constexpr (deferred) writer.write_held_piece();
        }
        after_last_start();
        wgmma_wait<0>();
        ring.release(previous);
        pin(sums);
    }

    /// While one warpgroup adds a step to its sums, the others keep the matrix unit busy.
    static CK_DEVICE void multiply_promoting(Sums& sums, Stages& ring, int steps, int first_slab) {
        static_assert(!pingpong && !deferred, "schedule: fp8 is always cooperative");
        CK_UNROLL
        for (int i = 0; i < row_steps * tile_n / 2; ++i) sums[i / (tile_n / 2)][i % (tile_n / 2)] = 0;
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, ring.advance()) {
            const SharedAddress stage = uniform(ring.data());
            ring.wait_until_full();
            CK_UNROLL
            for (int i = 0; i < row_steps; ++i) {
                Sum fresh[1][tile_n / 2];
                start_wgmmas(fresh, stage, first_slab + i, true);
                wgmma_wait<0>();
                pin(fresh);
                if (i == row_steps - 1) ring.release(ring.stage());
                CK_UNROLL
                for (int j = 0; j < tile_n / 2; ++j) sums[i][j] += fresh[0][j];
            }
        }
    }

    /// Looked up each time, so that it takes no registers during the main loop.
    static CK_DEVICE Destination destination_of(const Params& params, const Segment& segment) {
        return params.groups.with_group_of(segment.tile, [](const GemmGroup& group) {
            return Destination{deferred || group.out_has_map ? &group.out : nullptr, group.output, group.m, group.n,
                               group.ds_are_paired};
        });
    }

    static CK_DEVICE void write(const Params& params, const Segment& segment, const Work& work, const Sums& sums,
                                int first_row, Writer& writer) {
        if (!always_scatters && !segment.is_whole()) {
            constexpr int pitch = cluster_n * tile_n;
            const std::int64_t row = (std::int64_t{segment.slot} * cluster_m + cluster_row()) * tile_m + first_row;
            return Writer::write_unfinished(sums,
                                            static_cast<Sum*>(params.slots) + row * pitch + cluster_column() * tile_n,
                                            pitch, smaller(work.rows, tile_m) - first_row);
        }
        const Destination to = destination_of(params, segment);
        if (params.groups.count > 0 && to.map != nullptr && elect_one()) acquire(*to.map);
        const TileOrigin origin{work.origin.entry, work.origin.row + first_row, work.origin.column};
        if constexpr (scatters || always_scatters) {
            if (always_scatters || Feed::is_scattered(params))
                return writer.write_rows(sums, to, Feed::rows_of(params, origin), work.columns);
        }
        if constexpr (deferred) {
            writer.hold(sums, to, origin);
        } else if constexpr (!always_scatters) {
            writer.write(sums, to, origin);
        }
    }

    static CK_DEVICE void consume(const Params& params, Stages ring, SharedAddress shared, int warp) {
        const int group = warp / warps_per_group;
        const int first_slab = pingpong ? 0 : group * row_steps;
        const int first_row = first_slab * wgmma_rows + warp % warps_per_group * warp_rows;
        Writer writer(shared + shape.staging_offset + warp * 2 * shape.piece_bytes);
        const auto end_turn = [&] {
            if (pingpong && lane_index() == 0) turn(shared, group ^ 1).arrive();
        };

        SegmentQueue queue = own_segments();
        Segment segment;
        for (int count = 0; queue.pop(params.split, segment); ++count) {
            const Work work = work_of(params, segment);
            const int steps = uniform(work.steps);
            if constexpr (pingpong) {
                if (count % 2 != group) {
                    ring.skip(steps);
                    continue;
                }
                // Group 0 has the first turn without being given it.
                turn(shared, group).wait((count + 3) / 2 % 2);
            }
            // Multiplying rows past the edge would only draw power.
            if (uniform(smaller(work.rows - first_slab * wgmma_rows, work.columns)) <= 0) {
                ring.pass_on(steps);
                end_turn();
                continue;
            }
            if constexpr (scatters) {
                if (steps == 0) {
                    end_turn();
                    gpu::wait_for_previous_kernel();
                    Writer::zero_rows(
                        Feed::rows_of(params, {work.origin.entry, work.origin.row + first_row, work.origin.column}),
                        work.columns);
                    continue;
                }
            }
            if constexpr (Writer::may_have_bias) {
                gpu::wait_for_previous_kernel();
                writer.fetch_bias(destination_of(params, segment), work.origin);
            }
            Sums sums;
            if constexpr (promotes) {
                multiply_promoting(sums, ring, steps, first_slab);
            } else {
                multiply(sums, ring, steps, first_slab, writer, end_turn);
            }
            if (tile_m >= wgmma_rows || first_row < tile_m) write(params, segment, work, sums, first_row, writer);
        }
        writer.finish();
    }

    /// Completes a phase each time the other ping-pong group has issued its last wgmma of a tile.
    static CK_DEVICE Barrier turn(SharedAddress shared, int group) {
        return {shared + shape.barrier_offset + Stages::barrier_bytes + group * Barrier::bytes};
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

        if (warp == 0 && elect_one()) {
            ring.initialize(shape.groups_per_tile * warps_per_group);
            for (int group = 0; pingpong && group < 2; ++group) turn(shared, group).initialize(warps_per_group);
            publish_barriers();
        } else if (warp == 1 && elect_one()) {
            prefetch(params.groups.only.a);
            prefetch(params.groups.only.b);
        }
        if (warp >= 2) touch_params(params, warp - 2, shared + shape.shared_bytes - 4);
        if constexpr (shape.config.taps > shape.passes) clear_stages(shared_memory);
        __syncthreads();
        if constexpr (cluster_size > 1) cluster_sync();
        if constexpr (blocks_per_unit == 1) gpu::release_next_kernel();
        // That kernel writes the table of groups.
        if (params.groups.count > 0) gpu::wait_for_previous_kernel();

        // With one consumer group every thread has enough registers. Otherwise the producer gives up its own.
        if (warp < warps_per_group) {
            if constexpr (shape.consumer_groups > 1) shrink_registers<shape.consumer_groups == 2 ? 40 : 32>();
            if constexpr (Feed::may_be_grouped) {
                if (warp == 1) warm_cache(params);
            }
            if (warp == 2 && params.groups.only.out_has_map && elect_one()) prefetch(params.groups.only.out);
            if (warp == 0 && elect_one()) produce(params, ring);
        } else {
            if constexpr (shape.consumer_groups > 1) grow_registers<shape.consumer_groups == 2 ? 232 : 160>();
            consume(params, ring, shared, warp - warps_per_group);
        }
    }
};

}  // namespace ck::detail::hopper
