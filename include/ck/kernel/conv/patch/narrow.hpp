// Forward and backward data for small groups and first layers, with mma.sync. Rows are target channels, columns are
// cells, and K runs over the taps in quads of four channels. So one load from shared memory is one operand as it
// stands.
//
// A warp keeps the weights of a run of target channels. If those span several groups, it makes a pass for each, and
// each lane keeps the sums of the pass that read its own group. So no group is multiplied by another's zeros, which
// would spread a NaN.
#pragma once

#include "ck/kernel/conv/patch/instance.hpp"

namespace ck::detail::patch {

template <class Spec>
struct NarrowKernel {
    using Params = PatchParams;
    using Element = typename Spec::A::Element;
    using Output = typename Spec::Output;
    using Quad = Pack<Element, 4>;
    static constexpr int columns = Spec::config.columns, steps = Spec::config.steps;
    static constexpr int warps = narrow_warps, products = columns / 16;
    /// A lane gets this many neighbouring channels of two neighbouring cells.
    static constexpr int width = columns / 8;

    static constexpr Kind kind = Kind::narrow;
    static constexpr int threads = 32 * warps, blocks_per_unit = Spec::config.blocks,
                         shared_bytes = shared_bytes_for(blocks_per_unit, Spec::config.stages);
    static constexpr bool is_available = true, reads_pixels = Spec::config.source == Reading::pixels;

    /// What a lane multiplies in each step: where its quad lies from a window's corner, and its channels' weights.
    template <int Lanes>
    struct TapsOf {
        Pack<std::uint32_t, 4> weights[steps][products][Lanes];
        int offsets[steps][Lanes];
    };
    using Taps = TapsOf<1>;
    static_assert(sizeof(TapsOf<threads>) <= shared_bytes, "blocks: too many for these steps");

    static CK_DEVICE int lane() { return gpu::thread_index() % 32; }

    /// They pass through shared memory, because a loop that is unrolled whole would spill its addresses.
    static CK_DEVICE Taps load_taps(const Params& params, const ConvEntry& phase, int own_channel, std::byte* shared) {
        auto& all = *reinterpret_cast<TapsOf<threads>*>(shared);
        const int thread = gpu::thread_index();
        const int sources = params.walk.channels.divisor(), quads = ceil_div(sources, 4);
        const auto [group, target] =
            params.group_targets.divide(smaller(own_channel, params.all_target_channels - width));
        const ImageStrides& strides = params.filter.strides;
        const std::int64_t source_stride = Spec::has_phases ? strides.n : strides.c,
                           target_stride = Spec::has_phases ? strides.c : strides.n;
        const Element* const filter = params.filter.at<Element>({group, 0, {}, 0}) + target * target_stride;
        CK_UNROLL_BY_4
        for (int step = 0; step < steps; ++step) {
            const auto [number, channel] =
                params.walk.channels.divide((4 * step + lane() % 4) * (quads == 1 ? sources : 4));
            const bool exists = number < phase.taps();
            const Spatial tap = ConvWalk::tap_at(phase, exists ? number : 0), reach = params.walk.reach(tap);
            all.offsets[step][thread] =
                exists ? reach.h * params.source_area.row_bytes + reach.w * params.source_area.pitch + 2 * channel
                       : params.zeros;
            const Element* const first = gpu::as_global(filter + offset_of(strides, params.walk.in_filter(phase, tap)) +
                                                        channel * source_stride);
            CK_UNROLL
            for (int j = 0; j < width; ++j) {
                const Quad quad = Quad::of([&](int i) {
                    return exists && (!reads_pixels || i < sources) ? first[j * target_stride + i * source_stride]
                                                                    : Element{};
                });
                all.weights[step][j / 2][thread].words[j % 2] = quad.words[0];
                all.weights[step][j / 2][thread].words[j % 2 + 2] = quad.words[1];
            }
        }
        Taps taps;
        CK_UNROLL
        for (int i = 0; i < steps * products; ++i) {
            taps.weights[i / products][i % products][0] = all.weights[i / products][i % products][thread];
            taps.offsets[i / products][0] = all.offsets[i / products][thread];
        }
        gpu::block_barrier();
        return taps;
    }

    using Sums = float[narrow_band][products][4];

    /// `corner` is that of the lane's window in the first row.
    static CK_DEVICE void multiply(Sums& sums, const Taps& taps, const Pack<float, width>& bias, const Params& params,
                                   const std::byte* shared, int corner) {
        CK_UNROLL
        for (int i = 0; i < narrow_band * products * 4; ++i)
            sums[i / 4 / products][i / 4 % products][i % 4] = bias[i / 2 % width];
        int corners[narrow_band];
        CK_UNROLL
        for (int row = 0; row < narrow_band; ++row)
            corners[row] = gpu::computed_once(corner + row * params.walk.h.source_step * params.source_area.row_bytes);
        CK_UNROLL
        for (int step = 0; step < steps; ++step) {
            CK_UNROLL
            for (int row = 0; row < narrow_band; ++row) {
                const Quad values = Quad::load(shared + smaller(corners[row] + taps.offsets[step][0], params.zeros));
                CK_UNROLL
                for (int j = 0; j < products; ++j)
                    gpu::mma_sync<Spec::A::type>(sums[row][j], taps.weights[step][j][0].words, values.words);
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const ConvWalk& walk = params.walk;
        const Assignment own = Assignment::own<Spec::has_phases>(params);
        const int warp = gpu::thread_index() / 32, across = params.chunk.target_channels / columns;
        const int team = warp / across, teams = warps / across;
        const int first_channel = own.first_target_channel + warp % across * columns,
                  own_channel = first_channel + lane() / 4 * width;
        const auto group_of = [&](int channel) {
            return params.group_targets.divide(smaller(channel, params.all_target_channels - 1)).quotient;
        };
        const Range groups{group_of(first_channel),
                           first_channel < params.all_target_channels ? group_of(first_channel + columns - 1) + 1 : 0};
        const FastDivisor::Result in_group = params.group_targets.divide(own_channel);
        gpu::wait_for_previous_kernel();
        const TensorIndex own_target{in_group.quotient, 0, {}, in_group.remainder};
        const gpu::Bias<Output, width> bias(
            own_channel < params.all_target_channels ? gpu::bias_at<Output>(params.output, own_target) : nullptr);
        const Taps taps = load_taps(params, own.phase, own_channel, shared);

        const Area& area = params.source_area;
        const int group_bytes = 2 * walk.channels.divisor();
        const int own_corner = gpu::computed_once(lane() / 4 * walk.w.source_step * area.pitch +
                                                  groups.first * group_bytes - 2 * own.first_source_channel);
        const auto compute = [&](auto form, const Patch& patch, const std::byte* stage) CK_INLINE_LAMBDA {
            const gpu::ImageWriter<Output> writer(
                params.output,
                {in_group.quotient, patch.image, walk.in_target(own.phase, patch.first), in_group.remainder});
            const int items =
                groups.size() > 0 ? ceil_div(patch.cells.m, narrow_band) * params.items_across.divisor() : 0;
            const int own_columns = own_channel < params.all_target_channels ? patch.cells.n : 0;
            const Pack<float, width> start = bias.as_start(decltype(form)::value);
            CK_NO_UNROLL
            for (int item = team; item < items; item += teams) {
                const auto [down, along] = params.items_across.divide(item);
                const int corner = own_corner + down * (narrow_band * walk.h.source_step * area.row_bytes) +
                                   along * (narrow_strip * walk.w.source_step * area.pitch);
                Sums kept;
                multiply(kept, taps, start, params, stage, corner);
                CK_NO_UNROLL
                for (int pass = 1; !reads_pixels && pass < groups.size(); ++pass) {
                    Sums sums;
                    multiply(sums, taps, start, params, stage, corner + pass * group_bytes);
                    CK_UNROLL
                    for (int i = 0; i < narrow_band * products * 4; ++i) {
                        const int row = i / 4 / products, j = i / 4 % products;
                        if (groups.first + pass == in_group.quotient) kept[row][j][i % 4] = sums[row][j][i % 4];
                    }
                }
                Pack<float, width> pixels[2 * narrow_band];
                CK_UNROLL
                for (int i = 0; i < 2 * narrow_band; ++i)
                    pixels[i] = Pack<float, width>::of([&](int j) { return kept[i / 2][j / 2][j % 2 * 2 + i % 2]; });
                const Spatial first{0, down * narrow_band, along * narrow_strip + lane() % 4 * 2};
                const int down_step = Spec::has_phases ? walk.h.phases.divisor() : 1,
                          along_step = Spec::has_phases ? walk.w.phases.divisor() : 1, rows = patch.cells.m;
                writer.write(form, pixels, [=](int i) CK_INLINE_LAMBDA {
                    const int h = first.h + i / 2, w = first.w + i % 2;
                    return gpu::OutputPixel{{0, h * down_step, w * along_step}, (i < 2 || h < rows) && w < own_columns};
                });
            }
        };
        for_own_patches<Spec, threads, reads_pixels ? 4 : 0>(
            params, own, shared, [&](const Patch& patch, const std::byte* stage) CK_INLINE_LAMBDA {
                gpu::with_form<Output>(params.output, [&](auto form) CK_INLINE_LAMBDA { compute(form, patch, stage); });
            });
    }
};

template <class Spec>
using NarrowInstance = PatchInstance<Spec, NarrowKernel<Spec>>;

}  // namespace ck::detail::patch
