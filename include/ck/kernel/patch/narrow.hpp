// Forward and backward data for small groups and first layers, with mma.sync. Rows are cells, and K runs over the taps
// in quads of four channels.
//
// A warp keeps the weights of a run of target channels. If those span several groups, it makes a pass for each, and
// each lane keeps the sums of the pass that read its own group. So no group is multiplied by another's zeros, which
// would spread a NaN.
#pragma once

#include "ck/kernel/patch/patch_host.hpp"

namespace ck::detail::patch {

enum class Reading : std::uint8_t {
    vectors,  // of a channels-last source
    pixels,   // of a source with one group of a few channels, in any layout
    pairs,    // the same, and backward for weights two neighbouring pixels are read as one
};

struct NarrowConfig {
    /// Target channels of a warp, and instructions along K, each of which takes four quads.
    int columns;
    int steps;
    int blocks;
    Reading source = Reading::vectors;
};

template <class Spec>
struct NarrowKernel {
    using Params = PatchParams;
    using Element = typename Spec::A::Element;
    using Quad = Pack<Element, 4>;
    static constexpr int columns = Spec::config.columns, steps = Spec::config.steps;
    static constexpr int warps = 4, rows = 16, products = columns / 8;
    /// A lane gets this many neighbouring channels of two rows.
    static constexpr int width = columns / 4;

    static constexpr const char* family = "narrow";
    static constexpr int threads = 32 * warps, blocks_per_unit = Spec::config.blocks,
                         shared_bytes = shared_bytes_for(blocks_per_unit);
    static constexpr bool is_available = true, reads_pixels = Spec::config.source == Reading::pixels;

    static Support support(const Conv& conv) {
        const int sources = conv.source().channels, targets = conv.target().channels;
        if (reads_pixels && (conv.groups > 1 || sources > 4))
            return refuse("it takes one group of up to 4 channels, not ", conv.groups, " of ", sources,
                          "; use another instance");
        if (Support quads = require_channels(conv.source(), reads_pixels ? 1 : 4); !quads) return quads;
        if (Support whole = require_channels(conv.target(), width); !whole) return whole;
        if (conv.groups > 1 && (warps * columns % targets != 0 || warps * columns / targets * sources % 8 != 0))
            return refuse("groups of ", sources, " and ", targets, " channels do not fill its chunk of ",
                          warps * columns, "; use another instance");
        const std::int64_t quads = std::int64_t{window_of(conv).size()} * ceil_div(sources, 4);
        if (quads <= 4 * steps) return {};
        return refuse("a window has ", quads, " quads of channels but this instance holds ", 4 * steps,
                      "; use another");
    }

    static Method method(const Conv& conv) {
        const int sources = conv.source().channels, targets = conv.target().channels;
        int across = warps;
        while (conv.groups == 1 && across > 1 && across / 2 * columns >= targets) across /= 2;
        const Chunk chunk = conv.groups == 1
                                ? Chunk{round_up(sources, 4), across * columns, ceil_div(targets, across * columns)}
                                : Chunk{across * columns / targets * sources, across * columns};
        // The quads that half a warp reads then lie in different banks.
        const int pitch =
            reads_pixels ? sizeof(Quad) : round_up(2 * chunk.source_channels, 64) + (sources >= 16 ? 32 : 16);
        const int passes = conv.groups == 1 ? 1 : larger(columns / targets, 1);
        return {.chunk = chunk,
                .source_pitch = pitch,
                .target_pitch = 0,
                .strip = 1,
                .cells_at_once = rows * warps / across,
                .cycles = warps * (reads_pixels ? 2.4 : 1.7) * (20 + passes * steps * (4.0 + products))};
    }

    /// What a lane multiplies in each step: where its quad lies from a window's corner, and its columns' weights.
    struct Taps {
        int offsets[steps];
        Quad weights[steps][products];
    };

    static CK_DEVICE int lane() { return gpu::thread_index() % 32; }

    static CK_DEVICE void load_taps(Taps& taps, const Params& params, const ConvEntry& phase, int first_channel) {
        const int sources = params.walk.channels.divisor(), quads = ceil_div(sources, 4);
        const Element* filters[products];
        CK_UNROLL
        for (int j = 0; j < products; ++j) {
            const int own = first_channel + lane() / 8 * width + 2 * j + lane() / 4 % 2;
            const auto [group, channel] = params.group_targets.divide(smaller(own, params.all_target_channels - 1));
            filters[j] = gpu::as_global(params.filter.at<Element>(Spec::has_phases ? Spot{group, 0, {}, channel}
                                                                                   : Spot{group, channel, {}, 0}));
        }
        const std::int64_t source_stride = Spec::has_phases ? params.filter.strides.n : params.filter.strides.c;
        CK_UNROLL
        for (int step = 0; step < steps; ++step) {
            const auto [number, channel] =
                params.walk.channels.divide((4 * step + lane() % 4) * (quads == 1 ? sources : 4));
            const bool exists = number < phase.taps();
            const Point tap = ConvWalk::tap_at(phase, exists ? number : 0), reach = params.walk.reach(tap);
            taps.offsets[step] =
                exists ? reach.h * params.source_area.row_bytes() + reach.w * params.source_area.pitch + 2 * channel
                       : params.zeros;
            const std::int64_t first =
                offset_of(params.filter.strides, params.walk.in_filter(phase, tap)) + channel * source_stride;
            CK_UNROLL
            for (int j = 0; j < products; ++j) {
                taps.weights[step][j] = Quad::of(
                    [&](int i) { return exists && i < sources ? filters[j][first + i * source_stride] : Element{}; });
            }
        }
    }

    /// `corners` are those of the lane's two windows.
    static CK_DEVICE void multiply(float (&sums)[products][4], const Taps& taps, const int (&corners)[2],
                                   const std::byte* shared, int zeros) {
        CK_UNROLL
        for (int step = 0; step < steps; ++step) {
            const Quad upper = Quad::load(shared + smaller(corners[0] + taps.offsets[step], zeros)),
                       lower = Quad::load(shared + smaller(corners[1] + taps.offsets[step], zeros));
            CK_UNROLL
            for (int j = 0; j < products; ++j) {
                gpu::mma_sync<Spec::A::type>(sums[j], {upper.words[0], lower.words[0], upper.words[1], lower.words[1]},
                                             taps.weights[step][j].words);
            }
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const ConvWalk& walk = params.walk;
        const Assignment own = Assignment::own<Spec::has_phases>(params);
        const int warp = gpu::thread_index() / 32, across = params.chunk.target_channels / columns;
        const int first_channel = own.first_target_channel + warp % across * columns,
                  own_channel = first_channel + lane() % 4 * width;
        const auto group_of = [&](int channel) {
            return params.group_targets.divide(smaller(channel, params.all_target_channels - 1)).quotient;
        };
        const Range groups{group_of(first_channel),
                           first_channel < params.all_target_channels ? group_of(first_channel + columns - 1) + 1 : 0};
        const auto [own_group, in_group] = params.group_targets.divide(own_channel);
        gpu::wait_for_previous_kernel();
        Taps taps;
        load_taps(taps, params, own.phase, first_channel);

        for_own_patches<Spec, threads, reads_pixels ? 4 : 0>(
            params, own, shared, [&](const Patch& patch) CK_INLINE_LAMBDA {
                const Area& area = params.source_area;
                CK_NO_UNROLL
                for (int first = warp / across * rows; first < patch.cells.m * params.cells.n;
                     first += warps / across * rows) {
                    const FastDivisor::Result cells[2] = {params.items_across.divide(first + lane() / 4),
                                                          params.items_across.divide(first + lane() / 4 + 8)};
                    Pack<float, width> kept[2] = {};
                    CK_NO_UNROLL
                    for (int group = groups.first; group < groups.end; ++group) {
                        const auto corner = [&](FastDivisor::Result cell) {
                            return cell.quotient * walk.h.source_step * area.row_bytes() +
                                   cell.remainder * walk.w.source_step * area.pitch +
                                   2 * (group * walk.channels.divisor() - own.first_source_channel);
                        };
                        float sums[products][4] = {};
                        multiply(sums, taps, {corner(cells[0]), corner(cells[1])}, shared, params.zeros);
                        CK_UNROLL
                        for (int i = 0; i < 2 * width; ++i) {
                            if (group == own_group)
                                kept[i / width].words[i % width] = sums[i % width / 2][i / width * 2 + i % 2];
                        }
                    }
                    CK_UNROLL
                    for (int half = 0; half < 2; ++half) {
                        const Point cell{0, cells[half].quotient, cells[half].remainder};
                        if (cell.h >= patch.cells.m || cell.w >= patch.cells.n ||
                            own_channel >= params.all_target_channels)
                            continue;
                        params.output.write<typename Spec::Output>(
                            {own_group, patch.image, walk.in_target(own.phase, patch.first + cell), in_group},
                            kept[half]);
                    }
                }
            });
    }
};

template <class Spec>
using NarrowInstance = PatchInstance<Spec, NarrowKernel<Spec>>;

}  // namespace ck::detail::patch
