// The tiled convolution, for every GPU: the GEMM's main loop between gathering sources and a scattering epilogue.
#pragma once

#include "ck/kernel/conv/output.hpp"
#include "ck/kernel/conv/tiled/carrying_source.hpp"
#include "ck/kernel/conv/tiled/source.hpp"
#include "ck/kernel/gemm/tiled/epilogue.hpp"
#include "ck/kernel/gemm/tiled/main_loop.hpp"
#include "ck/kernel/gemm/tiled/matrix_source.hpp"
#include "ck/kernel/gemm/tiled/pipelines.hpp"
#include "ck/kernel/gemm/tiled/segments.hpp"

namespace ck::detail::tiled {

struct ConvParams {
    ConvWalk walk;
    TensorRef a, b;
    gpu::ConvOutput output;
    int m, n, k;             // K only if there are no phases
    std::int64_t matrix_ld;  // of the operand that is read as a matrix, if one is
    TileOrder order;
    WorkSplit split;
    CacheRuns caches;
    void* slots;
};

/// v1 takes operands of any size. The other pipelines take those within the reach of 32-bit offsets, and gather with
/// far fewer instructions.
constexpr bool has_short_offsets(const Config& config) {
    return config.offsets == 32 && config.pipeline != Pipeline::v1;
}

/// With short offsets these two need no gathering: the filter forward, and y backward for weights.
constexpr bool is_matrix(Operator op, bool is_a) {
    return op == (is_a ? Operator::conv_bwd_weight : Operator::conv_fwd);
}

template <class Spec>
struct ConvKernel {
    using Params = ConvParams;
    using Sum = typename Spec::Sum;
    static constexpr int tile_m = Spec::config.tile.m, tile_n = Spec::config.tile.n, tile_k = Spec::config.tile.k;
    static constexpr int out_width = Spec::config.vectors.out;
    static constexpr bool is_short = has_short_offsets(Spec::config);

    template <bool IsA>
    struct Side {
        using Format = std::conditional_t<IsA, typename Spec::A, typename Spec::B>;
        static constexpr bool k_major = IsA ? Spec::a_k_major : Spec::b_k_major, is_plain = is_matrix(Spec::op, IsA);
        static constexpr Sides sides = IsA ? sides_of_a(Spec::op) : sides_of_b(Spec::op);
        using Short = std::conditional_t<is_plain, MatrixSource<Format, k_major, tile_k, std::uint32_t>,
                                         CarryingSource<Format, k_major, tile_k, Spec::op, sides.lines, sides.ks>>;
        using Source =
            std::conditional_t<is_short, Short, ConvSource<Format, k_major, tile_k, Spec::op, sides.lines, sides.ks>>;

        static CK_DEVICE Source source_of(const Params& params, const ConvEntry& entry, int first_line, int lines,
                                          Range depth) {
            const TensorRef& tensor = IsA ? params.a : params.b;
            const int first_depth = Steps::along<tile_k>(depth.size()).first_depth;
            if constexpr (!is_short) {
                return {params.walk, tensor, entry, first_line, lines, depth};
            } else if constexpr (is_plain) {
                const auto* const group = tensor.at<typename Format::Element>({entry.group, 0, {}, 0});
                const int row = k_major ? first_line : depth.first, column = k_major ? depth.first : first_line;
                return {group + row * params.matrix_ld + column, params.matrix_ld, lines, first_depth};
            } else {
                return {params.walk, tensor, entry, first_line, lines, depth.first, first_depth};
            }
        }
    };
    using Loop = MainLoop<Spec, typename Side<true>::Source, typename Side<false>::Source>;
    using Epilogue = Shuffle<Loop, Sum, out_width>;

    static constexpr int threads = Loop::threads;
    static constexpr int shared_bytes = larger(Loop::lds_bytes, Epilogue::lds_bytes);
    static constexpr int blocks_per_unit = Spec::config.blocks, waves_per_simd = Loop::waves_per_simd;
    static constexpr bool is_available = Loop::Multiplier::is_available;

    static_assert(!is_short || smaller(Spec::config.vectors.a, Spec::config.vectors.b) > 1, "vectors: only v1 takes 1");
    static_assert(Spec::config.pipeline != Pipeline::v4, "pipeline: v4 cannot fill in the zeros of the padding");

    static CK_DEVICE void compute(const Params& params, const Segment& segment, std::byte* shared) {
        const TileIndex index = params.order[segment.tile];
        const ConvEntry entry = params.walk.entry<Spec::has_phases>(index.entry);
        const Extent origin{index.row * tile_m, index.column * tile_n};
        const Extent extent{smaller(tile_m, params.m - origin.m), smaller(tile_n, params.n - origin.n)};
        Range depth{segment.first_step * tile_k,
                    Spec::has_phases ? entry.taps() * params.walk.channels.divisor() : params.k};
        if (!segment.is_whole()) depth.end = smaller(depth.end, depth.first + segment.steps * tile_k);
        // A phase with few taps may have ended before this segment.
        depth.end = larger(depth.end, depth.first);

        Loop loop(Side<true>::source_of(params, entry, origin.m, extent.m, depth),
                  Side<false>::source_of(params, entry, origin.n, extent.n, depth), shared);
        Loop::Schedule::run(loop, Steps::along<tile_k>(depth.size()).count);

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
