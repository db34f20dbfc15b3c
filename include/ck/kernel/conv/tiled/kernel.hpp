// The tiled convolution, for every GPU: the GEMM's main loop between gathering sources and a scattering epilogue.
#pragma once

#include "ck/kernel/conv/output.hpp"
#include "ck/kernel/conv/tiled/source.hpp"
#include "ck/kernel/gemm/tiled/epilogue.hpp"
#include "ck/kernel/gemm/tiled/main_loop.hpp"
#include "ck/kernel/gemm/tiled/pipelines.hpp"
#include "ck/kernel/gemm/tiled/segments.hpp"

namespace ck::detail::tiled {

struct ConvParams {
    ConvWalk walk;
    TensorRef a, b;
    gpu::ConvOutput output;
    int m, n, k;  // K only if there are no phases
    TileOrder order;
    WorkSplit split;
    void* slots;
};

template <class Spec>
struct ConvKernel {
    using Params = ConvParams;
    using Sum = typename Spec::Sum;
    static constexpr int tile_m = Spec::config.tile.m, tile_n = Spec::config.tile.n, tile_k = Spec::config.tile.k;
    static constexpr int out_width = Spec::config.vectors.out;
    static constexpr Sides a_sides = sides_of_a(Spec::op), b_sides = sides_of_b(Spec::op);
    using ASource = ConvSource<typename Spec::A, Spec::a_k_major, tile_k, Spec::op, a_sides.lines, a_sides.ks>;
    using BSource = ConvSource<typename Spec::B, Spec::b_k_major, tile_k, Spec::op, b_sides.lines, b_sides.ks>;
    using Loop = MainLoop<Spec, ASource, BSource>;
    using Epilogue = Shuffle<Loop, Sum, out_width>;

    static constexpr int threads = Loop::threads;
    static constexpr int shared_bytes = larger(Loop::lds_bytes, Epilogue::lds_bytes);
    static constexpr int blocks_per_unit = Spec::config.blocks;
    static constexpr bool is_available = Loop::Multiplier::is_available;

    static_assert(Spec::config.pipeline != Pipeline::v4, "pipeline: v4 cannot fill in the zeros of the padding");

    static CK_DEVICE void compute(const Params& params, const Segment& segment, std::byte* shared) {
        const TileIndex index = params.order[segment.tile];
        const ConvEntry entry = params.walk.entry<Spec::has_phases>(index.entry);
        const Extent origin{index.row * tile_m, index.column * tile_n};
        const Extent extent{smaller(tile_m, params.m - origin.m), smaller(tile_n, params.n - origin.n)};
        Range depth{segment.first_step * tile_k,
                    Spec::has_phases ? entry.taps() * params.walk.channels.divisor() : params.k};
        if (!segment.is_whole()) depth.end = smaller(depth.end, depth.first + segment.steps * tile_k);

        Loop loop({params.walk, params.a, entry, origin.m, extent.m, depth},
                  {params.walk, params.b, entry, origin.n, extent.n, depth}, shared);
        // A phase without taps gets one step of zeros.
        Loop::Schedule::run(loop, larger(ceil_div(depth.size(), tile_k), 1));

        using Output = typename Spec::Output;
        const auto element_at = [&](int row, int column) CK_INLINE_LAMBDA {
            return params.walk.result(Spec::op, entry, origin.m + row, origin.n + column);
        };
        Epilogue::run(loop, extent, [&](int column) CK_INLINE_LAMBDA {
            const gpu::Bias<Output, out_width> bias(gpu::bias_at<Output>(params.output, element_at(0, column)));
            return [&, column, bias](int row, const Pack<Sum, out_width>& sums) CK_INLINE_LAMBDA {
                if (!segment.is_whole())
                    return sums.store(place_in_slot<ConvKernel>(params.slots, segment, row, column));
                const TensorIndex element = element_at(row, column);
                if (!Spec::has_phases || params.walk.target_holds(element.at))
                    gpu::ImageWriter<Output>(params.output, element).write(bias.added_to(sums, params.output.epilogue));
            };
        });
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        compute_own_segments<ConvKernel>(params, shared);
    }
};

}  // namespace ck::detail::tiled
