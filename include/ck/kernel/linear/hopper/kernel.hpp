// The linear layer on Hopper: a persistent kernel in which one warp loads tiles and warpgroups multiply them. The
// weights are usually wgmma's A, which may come from registers, and leaves the tokens the side that can be narrow.
#pragma once

#include "ck/kernel/linear/hopper/writer.hpp"

namespace ck::detail::linear {

template <class Spec>
struct HopperKernel {
    using Params = HopperParams;
    static constexpr HopperShape shape = MainLoop<Spec>::shape;
    static constexpr Kind kind = Spec::kind;
    static constexpr int threads = shape.threads, shared_bytes = shape.shared_bytes,
                         blocks_per_unit = shape.config.blocks;
    static constexpr bool is_available = hopper::compiling_for_hopper;
    static constexpr int consumer_warps = shape.consumers / hopper::warp_size, tile_tokens = shape.config.tile.m;

    static_assert(shape.slabs * shape.config.groups * hopper::wgmma_rows * shape.width == shape.config.tile.size() &&
                      shape.config.tile.n % panel_rows == 0,
                  "tile: N must be a multiple of 64, and the side that leads a multiple of 64 for each group");
    static_assert(shape.weights_lead || kind != Kind::packed, "lead: packed weights must lead");

    struct Work {
        TokenTile tile;
        int first_panel, first_step, steps;
    };

    /// Tiles are numbered down the columns of a band, so that the operands of those in flight fit in L2.
    template <class Act>
    static CK_DEVICE void for_each_work(const Params& params, Act act) {
        const int rank = hopper::rank_in_cluster(), slice = params.slices > 1 ? rank : 0;
        const int tiles = hopper::uniform(params.product.token_tiles(tile_tokens));
        const unsigned per_band = params.band * params.columns;
        const auto step_at = [&](int own) { return params.by_slices.divide(params.steps * own).quotient; };
        CK_NO_UNROLL
        for (unsigned number = blockIdx.x / unsigned(params.slices * params.sharers);
             number < unsigned(tiles * params.columns); number += params.clusters) {
            const int first = number / per_band * params.band;
            const unsigned in_band = number % per_band, height = smaller(params.band, tiles - first);
            act(Work{.tile = params.product.token_tile(first + in_band % height, tile_tokens),
                     .first_panel = (static_cast<int>(in_band / height) * params.sharers + rank - slice) * shape.panels,
                     .first_step = step_at(slice),
                     .steps = step_at(slice + 1) - step_at(slice)});
        }
    }

    /// A panel past the last has the last one's weights.
    static CK_DEVICE const std::byte* packed_block(const Params& params, const Work& work, int panel, int step) {
        const Product& product = params.product;
        const int own = smaller(work.first_panel + panel, product.rows.panels() - 1);
        return product.matrix(work.tile.expert) + (std::int64_t{own} * params.steps + step) * params.panel_bytes;
    }

    static CK_DEVICE void load_step(const Params& params, const Work& work, int step, SharedAddress stage,
                                    Barrier done) {
        done.arrive_expecting(params.loaded_bytes);
        if constexpr (kind == Kind::packed) {
            CK_UNROLL
            for (int panel = 0; panel < shape.panels; ++panel)
                hopper::bulk_load(stage + shape.weights_offset + panel * params.panel_bytes,
                                  packed_block(params, work, panel, step), params.panel_bytes, done);
        } else {
            // With a gate, the map's axes are K, eight rows, the two halves, further eights, and the experts.
            const int row = work.first_panel * panel_rows;
            const bool is_gated = params.product.rows.is_gated;
            hopper::tma_load_row(stage + shape.weights_offset, params.weights,
                                 {step * shape.depth, is_gated ? 0 : row, 0, is_gated ? row / 16 : 0, work.tile.expert},
                                 done);
        }
        const int own_tokens = params.sharers > 1 ? hopper::rank_in_cluster() * tile_tokens / 2 : 0;
        CK_UNROLL
        for (int box = 0; box < shape.x_boxes; ++box) {
            const SharedAddress to = stage + box * shape.x_box_bytes + own_tokens * hopper::step_bytes;
            const hopper::Coordinates at{step * shape.depth + box * Fragment::depth, work.tile.first + own_tokens, 0};
            if (params.sharers > 1) {
                hopper::tma_multicast(to, params.x, at, done, 0b11);
            } else {
                hopper::tma_load(to, params.x, at, done);
            }
        }
    }

    static CK_DEVICE void produce(const Params& params, Ring ring) {
        const Product& product = params.product;
        const int lane = hopper::lane_index();
        for_each_work(params, [&](const Work& work) CK_INLINE_LAMBDA {
            const float* weight_scales = nullptr;
            if constexpr (kind == Kind::block_scaled)
                weight_scales =
                    product.weight_scale(work.tile.expert, (work.first_panel + lane / 2) * panel_rows + lane % 2 * 8);
            CK_NO_UNROLL
            for (int step = work.first_step; step < work.first_step + work.steps; ++step, ring.advance()) {
                const Barrier done = ring.acquire();
                if (hopper::elect_one()) load_step(params, work, step, ring.address(), done);
                __syncwarp();
                if constexpr (kind == Kind::block_scaled) {
                    const SharedAddress scales = ring.address() + shape.scales_offset;
                    const float* from = product.x_scales.at(work.tile.first + lane, step);
                    CK_UNROLL
                    for (int i = 0; i < tile_tokens;
                         i += hopper::warp_size, from += hopper::warp_size * product.x_scales.row_stride) {
                        if (i + lane < work.tile.count) hopper::copy_word(scales + (i + lane) * sizeof(float), from);
                    }
                    if (lane < 2 * shape.panels)
                        hopper::copy_word(scales + (tile_tokens + lane) * sizeof(float), weight_scales + step);
                    hopper::arrive_after_words(done);
                }
            }
        });
        ring.drain();
        if constexpr (kind == Kind::block_scaled) asm volatile("cp.async.wait_all;" ::: "memory");
    }

    /// Asks L2 for the first weights while the previous kernel may still run. If that writes them, L2 stays right.
    static CK_DEVICE void warm_cache(const Params& params) {
        if (params.product.tiles != nullptr || params.product.m > tile_tokens) return;
        bool is_first = true;
        for_each_work(params, [&](const Work& work) CK_INLINE_LAMBDA {
            const int lane = hopper::lane_index(), steps = smaller(work.steps, params.stages);
            if (is_first && lane < shape.panels)
                hopper::bulk_prefetch(packed_block(params, work, lane, work.first_step), steps * params.panel_bytes);
            is_first = false;
        });
    }

    static CK_DEVICE void consume(const Params& params, Ring ring, std::byte* shared, int group) {
        for_each_work(params, [&](const Work& work) CK_INLINE_LAMBDA {
            typename MainLoop<Spec>::Sums sums;
            MainLoop<Spec>::multiply(sums, params, ring, hopper::uniform(work.steps), group * shape.slabs);
            const Writer<Spec> writer{params, shared, work.tile, work.first_panel * panel_rows, group};
            if constexpr (shape.can_split) {
                if (params.slices > 1) return writer.write_slices(sums, params.by_slices);
            }
            writer.write(sums);
        });
        // Shared memory must outlive the stores that read it.
        hopper::wait_for_stores<0>();
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        const int warp = hopper::warp_index();
        const Ring ring(params, shared);
        // Without each __syncwarp, ptxas no longer knows that the warps are converged.
        if (warp == 0 && hopper::elect_one()) {
            ring.initialize(kind == Kind::block_scaled ? 1 + hopper::warp_size : 1, consumer_warps);
            if (params.slices > 1) Writer<Spec>::open_inbox(shared, params.by_slices);
            hopper::publish_barriers();
        }
        __syncwarp();
        if (warp == 1 && hopper::elect_one()) {
            hopper::prefetch(params.x);
            if constexpr (kind != Kind::packed) hopper::prefetch(params.weights);
        }
        __syncwarp();
        if constexpr (kind == Kind::packed) {
            if (warp == 2) warm_cache(params);
        }
        __syncthreads();
        if (params.sharers * params.slices > 1) hopper::cluster_sync();
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        if (warp >= consumer_warps) {
            if constexpr (shape.trades_registers) hopper::shrink_registers<shape.config.groups == 2 ? 40 : 32>();
            if (warp == consumer_warps) produce(params, ring);
        } else {
            if constexpr (shape.trades_registers) hopper::grow_registers<shape.config.groups == 2 ? 232 : 160>();
            consume(params, ring, shared, warp / hopper::warps_per_group);
        }
    }
};

struct CompiledHopper {
    HopperShape shape;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily hopper_family;

template <class Spec>
struct HopperInstance {
    /// A launch takes a share of the shared memory that the handle allows.
    static constexpr CompiledHopper kernel{
        HopperKernel<Spec>::shape,
        {gpu::entry_address<HopperKernel<Spec>>, HopperKernel<Spec>::threads, hopper::max_shared_bytes(1)}};
    static constexpr InstanceRecord record = make_record<Spec>(hopper_family, &kernel, 1000);
};

}  // namespace ck::detail::linear
