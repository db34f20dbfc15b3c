// The tiled GEMM, for every GPU: two matrix sources, a pipeline, a matrix instruction and an epilogue.
#pragma once

#include "ck/kernel/gemm/output.hpp"
#include "ck/kernel/gemm/tiled/epilogue.hpp"
#include "ck/kernel/gemm/tiled/main_loop.hpp"
#include "ck/kernel/gemm/tiled/matrix_source.hpp"
#include "ck/kernel/gemm/tiled/pipelines.hpp"
#include "ck/kernel/gemm/tiled/segments.hpp"
#include "ck/kernel/schedule/group_table.hpp"
#include "ck/kernel/schedule/tile_order.hpp"

namespace ck::detail::tiled {

struct alignas(16) GemmGroup {
    BoundGemm gemm;
    TileOrder order;
    int first_tile;
};

struct GemmParams {
    gpu::GroupTable<GemmGroup> groups;
    WorkSplit split;
    CacheRuns caches;
    void* slots;
};

template <class Spec>
struct GemmKernel {
    using Params = GemmParams;
    using Sum = typename Spec::Sum;
    using Output = typename Spec::Output;
    using Out = typename Output::Out;
    using Offset = std::conditional_t<Spec::config.offsets == 64, std::uint64_t, std::uint32_t>;
    static constexpr int tile_m = Spec::config.tile.m, tile_n = Spec::config.tile.n, tile_k = Spec::config.tile.k;
    static constexpr int out_width = Spec::config.vectors.out;

    using ASource = MatrixSource<typename Spec::A, Spec::a_k_major, tile_k, Offset>;
    using BSource = MatrixSource<typename Spec::B, Spec::b_k_major, tile_k, Offset>;
    using Loop = MainLoop<Spec, ASource, BSource>;
    using Epilogue = Shuffle<Loop, Sum, out_width>;

    static constexpr int threads = Loop::threads;
    static constexpr int shared_bytes = larger(Loop::lds_bytes, Epilogue::lds_bytes);
    static constexpr int blocks_per_unit = Spec::config.blocks, waves_per_simd = Loop::waves_per_simd;
    static constexpr bool is_available = Loop::Multiplier::is_available;

    static_assert(Spec::config.offsets == 32 || Spec::config.offsets == 64, "offsets must be 32 or 64");
    static_assert(Spec::config.offsets == 32 || Spec::config.pipeline != Pipeline::v4, "offsets: v4 takes only 32");

    /// A tile's first element, and how much of it lies within the output.
    struct Window {
        gpu::MatrixIndex origin;
        Extent extent;
    };

    static CK_DEVICE Window window_of(const GemmGroup& group, int tile) {
        const TileIndex index = group.order[tile - group.first_tile];
        const gpu::MatrixIndex origin{index.entry, std::int64_t{index.row} * tile_m,
                                      std::int64_t{index.column} * tile_n};
        return {origin,
                {static_cast<int>(smaller<std::int64_t>(tile_m, group.gemm.m - origin.row)),
                 static_cast<int>(smaller<std::int64_t>(tile_n, group.gemm.n - origin.column))}};
    }

    struct Inputs {
        ASource a;
        BSource b;
        int steps;
    };

    static CK_DEVICE Inputs inputs_of(const GemmGroup& group, const Segment& segment) {
        const auto [origin, extent] = window_of(group, segment.tile);
        const BoundGemm& gemm = group.gemm;
        const std::int64_t first_k = std::int64_t{segment.first_step} * tile_k;
        const std::int64_t depth =
            segment.is_whole() ? gemm.k : smaller(std::int64_t{segment.steps} * tile_k, gemm.k - first_k);
        const auto [steps, first_depth] = Steps::along<tile_k>(depth);
        return {{gemm.a.at<typename Spec::A>(origin.entry, origin.row, first_k), gemm.a.ld, extent.m, first_depth},
                {gemm.b.at<typename Spec::B>(origin.entry, first_k, origin.column), gemm.b.ld, extent.n, first_depth},
                steps};
    }

    struct Destination {
        Window window;
        OutputRef output;
    };

    static CK_DEVICE void compute(const Params& params, const Segment& segment, std::byte* shared) {
        const Inputs inputs = params.groups.with_group_of(
            segment.tile, [&](const GemmGroup& group) { return inputs_of(group, segment); });
        Loop loop(inputs.a, inputs.b, shared);
        Loop::Schedule::run(loop, gpu::uniform(inputs.steps));

        // Looked up only now, so that it takes no registers during the main loop.
        const Destination to = params.groups.with_group_of(segment.tile, [&](const GemmGroup& group) {
            return Destination{window_of(group, segment.tile), group.gemm.output};
        });
        const gpu::MatrixIndex origin = to.window.origin;
        // All groups have the same epilogue.
        const FunctorBytes& epilogue = params.groups.only.gemm.output.epilogue;
        const auto d_in = [&](int slot) CK_INLINE_LAMBDA {
            return params.groups.with_group_of(segment.tile,
                                               [&](const GemmGroup& group) { return group.gemm.output.ds[slot]; });
        };
        Epilogue::run(loop, to.window.extent, [&](int column) CK_INLINE_LAMBDA {
            const gpu::Bias<Output, out_width> bias(
                gpu::has_bias<Output>(epilogue)
                    ? d_in(FusedSteps::bias_slot).template at<Out>(origin.entry, 0, origin.column + column)
                    : nullptr);
            return [&, column, bias](int row, const Pack<Sum, out_width>& sums) CK_INLINE_LAMBDA {
                if (!segment.is_whole())
                    return sums.store(place_in_slot<GemmKernel>(params.slots, segment, row, column));
                const gpu::MatrixIndex at{origin.entry, origin.row + row, origin.column + column};
                const Pack<Sum, out_width> biased = bias.added_to(sums, epilogue);
                if constexpr (Output::runs_fusions) {
                    gpu::finish_fused<Out>(epilogue.as<FusedSteps>(), at, biased, d_in)
                        .store(gpu::as_global(to.output.template at<Out>(at.entry, at.row, at.column)));
                } else {
                    gpu::write_output<Output>(to.output, at, biased, typename Output::DIndices{});
                }
            };
        });
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        compute_own_segments<GemmKernel>(params, shared);
    }
};

}  // namespace ck::detail::tiled
