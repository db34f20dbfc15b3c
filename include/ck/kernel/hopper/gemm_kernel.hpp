// The Hopper GEMM: a persistent kernel in which one thread loads tiles with TMA and warpgroups multiply them.
#pragma once

#include "ck/kernel/hopper/epilogue.hpp"
#include "ck/kernel/hopper/operand.hpp"
#include "ck/kernel/hopper/ring.hpp"
#include "ck/kernel/tile_order.hpp"

namespace ck::detail::hopper {

struct GemmParams {
    CUtensorMap a, b, out;
    TileOrder order;  // of cluster tiles
    int steps;        // along K
    bool a_is_batched, b_is_batched;
};

template <class Spec>
struct GemmKernel {
    static constexpr Shape shape{Spec::config, Spec::A::type, Spec::Out::type};
    static constexpr int threads = shape.threads;
    static constexpr int tile_m = shape.config.tile.m, tile_n = shape.config.tile.n;
    static constexpr int cluster_m = shape.config.cluster.m, cluster_n = shape.config.cluster.n;
    static constexpr int cluster_size = cluster_m * cluster_n;
    static constexpr bool pingpong = shape.pingpong;
    static constexpr bool deferred = shape.config.schedule == Schedule::deferred;

    using ATile = OperandTile<tile_m, shape.element_bytes, Spec::a_k_major, cluster_n>;
    using BTile = OperandTile<tile_n, shape.element_bytes, Spec::b_k_major, cluster_m>;
    using Stages = Ring<shape.stages, shape.stage_bytes, cluster_size>;
    using Text = WgmmaText<tile_n, Spec::A::type, Spec::a_k_major, Spec::b_k_major>;
    using Writer = TileWriter<Spec, GemmKernel>;
    using Sums = typename Writer::Sums;

    static_assert(tile_m % (wgmma_rows * shape.groups_per_tile) == 0, "tile: M must be 64, 192 or a multiple of 128");
    static_assert(tile_n % 16 == 0 && tile_n <= 256, "tile: N must be a multiple of 16 up to 256");
    static_assert(shape.row_steps * tile_n * (deferred ? 3 : 2) / 4 <= (shape.consumer_groups == 3 ? 96 : 208),
                  "tile: the sums do not fit in registers under this schedule");
    static_assert(shape.stages >= 3, "tile: fewer than three stages fit in shared memory");

    /// The tile that this block computes within cluster tile `number`. It may lie outside the output: TMA then loads
    /// zeros and stores nothing, and the block still serves its neighbours.
    static CK_DEVICE TileOrigin tile_origin(const GemmParams& params, int number) {
        const TileIndex index = params.order[number];
        const int rank = cluster_size == 1 ? 0 : rank_in_cluster();
        return {index.entry, (index.row * cluster_m + rank % cluster_m) * tile_m,
                (index.column * cluster_n + rank / cluster_m) * tile_n};
    }

    static CK_DEVICE int first_tile() { return static_cast<int>(blockIdx.x) / cluster_size; }
    static CK_DEVICE int tile_stride() { return static_cast<int>(gridDim.x) / cluster_size; }

    static CK_DEVICE void produce(const GemmParams& params, Stages ring) {
        const int rank = cluster_size == 1 ? 0 : rank_in_cluster();
        const int cluster_row = rank % cluster_m, cluster_column = rank / cluster_m;
        constexpr int first_column = (1 << cluster_m) - 1;
        constexpr int first_row = ((1 << cluster_size) - 1) / first_column;
        const auto same_row = static_cast<std::uint16_t>(first_row << cluster_row);
        const auto same_column = static_cast<std::uint16_t>(first_column << cluster_column * cluster_m);

        wait_for_previous_kernel();
        for (int number = first_tile(); number < params.order.count(); number += tile_stride()) {
            const TileOrigin tile = tile_origin(params, number);
            const typename ATile::Source a{tile.row, params.a_is_batched ? tile.entry : 0, cluster_column, same_row};
            const typename BTile::Source b{tile.column, params.b_is_batched ? tile.entry : 0, cluster_row, same_column};
#pragma unroll 1
            for (int step = 0; step < params.steps; ++step, ring.advance()) {
                const Barrier loaded = ring.acquire();
                ATile::load(ring.data(), params.a, a, step, loaded);
                BTile::load(ring.data() + shape.a_bytes, params.b, b, step, loaded);
            }
        }
        ring.drain();
    }

    static CK_DEVICE void multiply_stage(Sums& sums, SharedAddress stage, int first_slab, bool first_step) {
        wgmma_fence();
        CK_UNROLL
        for (int part = 0; part < step_bytes / wgmma_depth_bytes; ++part) {
            const std::uint64_t b = BTile::descriptor(stage + shape.a_bytes, 0, part);
            CK_UNROLL
            for (int i = 0; i < shape.row_steps; ++i) {
                const std::uint64_t a = ATile::descriptor(stage + first_slab * ATile::slab_bytes, i, part);
                Wgmma<tile_n>::template issue<Text>(sums[i], a, b, part > 0 || !first_step);
            }
        }
        wgmma_commit();
    }

    static CK_DEVICE void consume(const GemmParams& params, Stages ring, SharedAddress shared, int warp) {
        const int group = warp / warps_per_group;
        const int first_slab = pingpong ? 0 : group * shape.row_steps;
        Writer writer(params.out, shared + shape.staging_offset + warp * 2 * shape.piece_bytes);
        int turn_parity = group ^ 1;  // group 0 has the first turn without being given it
        if (pingpong && group == 1) ring.skip(params.steps);

        const int stride = tile_stride() * (pingpong ? 2 : 1);
        for (int number = first_tile() + (pingpong ? group * tile_stride() : 0); number < params.order.count();
             number += stride) {
            TileOrigin origin = tile_origin(params, number);
            origin.row += first_slab * wgmma_rows + warp % warps_per_group * warp_rows;
            if constexpr (pingpong) {
                turn(shared, group).wait(turn_parity);
                turn_parity ^= 1;
            }

            Sums sums;
            int previous = 0;
#pragma unroll 1
            for (int step = 0; step < params.steps; ++step, ring.advance()) {
                ring.wait_until_full();
                multiply_stage(sums, ring.data(), first_slab, step == 0);
                // Hand back the previous stage, not this one: the wgmmas just issued are still reading this one.
                wgmma_wait<1>();
                if (step > 0) ring.release(previous);
                previous = ring.stage();
                if constexpr (deferred) writer.write_held_piece();
            }
            if constexpr (pingpong) {
                if (lane_index() == 0) turn(shared, group ^ 1).arrive();
                ring.skip(params.steps);
            }
            wgmma_wait<0>();
            ring.release(previous);
            pin(sums);

            if constexpr (deferred) {
                writer.hold(sums, origin);
            } else {
                writer.write(sums, origin);
            }
        }
        writer.finish();
    }

    /// Completes a phase each time the other ping-pong group has issued its last wgmma of a tile.
    static CK_DEVICE Barrier turn(SharedAddress shared, int group) {
        return {shared + shape.barrier_offset + Stages::barrier_bytes + group * Barrier::bytes};
    }

    static CK_DEVICE void run(const GemmParams& params) {
        extern __shared__ __align__(1024) unsigned char shared_memory[];
        const auto shared = static_cast<SharedAddress>(__cvta_generic_to_shared(shared_memory));
        const Stages ring(shared, shared + shape.barrier_offset);
        const int warp = warp_index();

        if (warp == 0) {
            ring.initialize(shape.groups_per_tile * warps_per_group);
            if (pingpong && lane_index() < 2) turn(shared, lane_index()).initialize(warps_per_group);
            publish_barriers();
        } else if (warp == 1 && elect_one()) {
            prefetch(params.a);
            prefetch(params.b);
            prefetch(params.out);
        }
        __syncthreads();
        if constexpr (cluster_size > 1) cluster_sync();
        release_next_kernel();

        // With one consumer group every thread can have 255 registers. Otherwise the producer gives up its own.
        if (warp < warps_per_group) {
            if constexpr (shape.consumer_groups > 1) shrink_registers<shape.consumer_groups == 2 ? 40 : 32>();
            if (warp == 0 && elect_one()) produce(params, ring);
        } else {
            if constexpr (shape.consumer_groups > 1) grow_registers<shape.consumer_groups == 2 ? 232 : 160>();
            consume(params, ring, shared, warp - warps_per_group);
        }
    }
};

// Takes a type because nvcc 13.0 emits a broken host stub when a __global__ template takes a namespaced struct value.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads, 1) entry(const __grid_constant__ GemmParams params) {
    Kernel::run(params);
}

}  // namespace ck::detail::hopper
