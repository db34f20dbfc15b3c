// What each patch kernel accepts, and how it would work on a problem.
#include "ops/conv/gpu/patch_rules.hpp"

namespace ck::detail::patch {
namespace {

Support support_depthwise(const void* own, const Conv& conv) {
    const auto& config = *static_cast<const DepthwiseConfig*>(own);
    const int window = config.window, step = config.step;
    if (conv.source().channels != 1 || conv.target().channels != 1)
        return refuse("a group has ", conv.source().channels, " and ", conv.target().channels,
                      " channels but must have one; use another family");
    const ConvWalk walk(conv);
    const Extent taps = window_of(conv);
    // A smaller window has an instance of its own.
    if (const int most = larger(taps.m, taps.n); most > window || (window > 3 && most < window - 1))
        return refuse("a phase has ", taps.m, " x ", taps.n, " taps but this instance is for ", window,
                      "; use another");
    if (walk.w.source_step == step && walk.w.tap_step == 1) return {};
    return refuse("along W, windows are ", walk.w.source_step, " apart and taps ", walk.w.tap_step, ", but must be ",
                  step, " and 1; use another instance");
}

Method method_of_depthwise(const void* own, const Conv& conv) {
    const auto& config = *static_cast<const DepthwiseConfig*>(own);
    const int window = config.window, step = config.step, width = config.vector, strip = config.strip,
              threads = config.threads;
    const int element_bytes = size_of(conv.a.type);
    const int unit = 16 / element_bytes, most = config.chunk / element_bytes;
    const int channels = round_up(ceil_div(conv.groups, ceil_div(conv.groups, most)), unit),
              pitch = channels * element_bytes;
    const double instructions = width * (window * (strip * window + 1.3 * (strip * step + window)) + 3 * strip) + 50;
    return {.chunk = {channels, channels},
            .source_pitch = pitch,
            .target_pitch = pitch,
            .strip = strip,
            .cells_at_once = threads / (channels / width) * strip,
            .cycles = instructions * threads / 100};
}

Support support_narrow(const void* own, const Conv& conv) {
    const auto& config = *static_cast<const NarrowConfig*>(own);
    const bool reads_pixels = config.source == Reading::pixels;
    const int columns = config.columns, steps = config.steps, width = columns / 8, warps = narrow_warps;
    const int sources = conv.source().channels, targets = conv.target().channels;
    if (reads_pixels && (conv.groups > 1 || sources > 4))
        return refuse("it takes one group of up to 4 channels, not ", conv.groups, " of ", sources,
                      "; use another instance");
    if (Support quads = require_channels(conv.source(), reads_pixels ? 1 : 4); !quads) return quads;
    if (Support whole = require_channels(conv.target(), width); !whole) return whole;
    if (conv.groups > 1 && (warps * columns % targets != 0 || warps * columns / targets * sources % 8 != 0))
        return refuse("groups of ", sources, " and ", targets, " channels do not fill its chunk of ", warps * columns,
                      "; use another instance");
    const std::int64_t quads = std::int64_t{window_of(conv).size()} * ceil_div(sources, 4);
    if (quads <= 4 * steps) return {};
    return refuse("a window has ", quads, " quads of channels but this instance holds ", 4 * steps, "; use another");
}

Method method_of_narrow(const void* own, const Conv& conv) {
    const auto& config = *static_cast<const NarrowConfig*>(own);
    const bool reads_pixels = config.source == Reading::pixels;
    const int columns = config.columns, steps = config.steps, products = columns / 16, warps = narrow_warps;
    const int sources = conv.source().channels, targets = conv.target().channels;
    int across = warps;
    while (conv.groups == 1 && across > 1 && across / 2 * columns >= targets) across /= 2;
    const Chunk chunk = conv.groups == 1
                            ? Chunk{round_up(sources, 4), across * columns, ceil_div(targets, across * columns)}
                            : Chunk{across * columns / targets * sources, across * columns};
    // The quads that half a warp reads then lie in different banks.
    const int pitch =
        reads_pixels ? 4 * size_of(conv.a.type) : round_up(2 * chunk.source_channels, 64) + (sources >= 16 ? 32 : 16);
    const int passes = conv.groups == 1 ? 1 : larger(columns / targets, 1);
    return {.chunk = chunk,
            .source_pitch = pitch,
            .target_pitch = 0,
            .strip = narrow_strip,
            .cells_at_once = narrow_band * narrow_strip * warps / across,
            .cycles = warps * (20 + passes * steps * (2.0 + 3 * products)),
            .band = narrow_band};
}

int taps_of(const NarrowWeightsConfig& config, const Conv& conv) {
    return conv.filter().lengths[1] * ceil_div(conv.filter().lengths[2], config.source == Reading::pairs ? 2 : 1);
}

Support support_narrow_weights(const void* own, const Conv& conv) {
    const auto& config = *static_cast<const NarrowWeightsConfig*>(own);
    const bool reads_pixels = config.source != Reading::vectors, reads_pairs = config.source == Reading::pairs;
    const int pixel_channels = config.pixel_channels(), rows = config.rows, taps = config.taps, warps = config.warps;
    const int sources = conv.source().channels, targets = conv.target().channels;
    if (reads_pixels && (conv.groups > 1 || sources > pixel_channels))
        return refuse("it takes one group of up to ", pixel_channels, " channels, not ", conv.groups, " of ", sources,
                      "; use another instance");
    if (!reads_pixels && (sources != targets || rows % sources != 0))
        return refuse("a group has ", sources, " and ", targets,
                      " channels, but both must be one divisor of 16; use another instance");
    if (const AxisGeometry& w = conv.axes[2]; reads_pairs && (w.stride % 2 != 0 || ConvWalk(conv).w.tap_step != 1))
        return refuse("along W the stride is ", w.stride, " and the dilation ", w.dilation,
                      ", but pairs need an even stride and no dilation; use another instance");
    if (taps_of(config, conv) <= taps * warps) return {};
    return refuse("the filter has ", taps_of(config, conv), " taps but this instance holds ", taps * warps,
                  "; use another");
}

Method method_of_narrow_weights(const void* own, const Conv& conv) {
    const auto& config = *static_cast<const NarrowWeightsConfig*>(own);
    const bool reads_pixels = config.source != Reading::vectors, reads_pairs = config.source == Reading::pairs;
    const int pixel_channels = config.pixel_channels(), rows = config.rows, taps = config.taps, warps = config.warps,
              octets = config.octets();
    const int all_slabs = ceil_div(conv.groups * conv.target().channels, rows);
    const int chunks = ceil_div(all_slabs, warps / ceil_div(taps_of(config, conv), taps)),
              channels = ceil_div(all_slabs, chunks) * rows;
    // An odd number of 16 bytes puts the rows of one ldmatrix in different banks.
    const int pitch = 2 * channels + 16;
    return {.chunk = {reads_pixels ? pixel_channels : channels, channels, reads_pixels ? chunks : 1},
            .source_pitch = reads_pixels ? 2 * pixel_channels : pitch,
            .target_pitch = pitch,
            .strip = narrow_strip,
            .cells_at_once = narrow_band * narrow_strip,
            .cycles = warps * (5 + 2 * octets + rows / 4.0 + octets * rows / 16.0),
            .source_strip = reads_pairs ? 2 : 1,
            .band = narrow_band};
}

}  // namespace

constinit PatchRules depthwise_rules{support_depthwise, method_of_depthwise};
constinit PatchRules narrow_rules{support_narrow, method_of_narrow};
constinit PatchRules narrow_weights_rules{support_narrow_weights, method_of_narrow_weights};

}  // namespace ck::detail::patch
