// What the host sides of the convolution kernels ask about a problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include "ck/kernel/conv/spec.hpp"
#include "ops/gemm/products.hpp"
#include "ops/gemm/split_choice.hpp"

namespace ck::detail {

/// The most channels of the source times those of the target for the kernels whose vectors run along the groups.
inline constexpr int max_channel_pairs = 16;

/// Phases differ in depth, so like the groups of a GEMM they are never split.
inline const Knobs& knobs_for(const Conv& conv, const Knobs& requested) {
    return count_phases(conv) > 1 ? no_split : requested;
}

/// True if each pixel of the target meets just the same pixel of the source.
inline bool is_pointwise(const Conv& conv) {
    return std::ranges::all_of(conv.axes, [](const AxisGeometry& axis) {
        return axis.window == 1 && axis.stride == 1 && axis.left_pad == 0 && axis.input == axis.output;
    });
}

/// The distance between two pixels, if it is the same for all. For images that includes the step to the next image.
inline std::optional<std::int64_t> pixel_pitch(const ConvTensor& tensor) {
    std::optional<std::int64_t> pitch;
    std::int64_t count = 1;
    for (int axis = 2; axis >= (tensor.is_filter ? 0 : -1); --axis) {
        const int length = axis < 0 ? tensor.images : tensor.lengths[axis];
        const std::int64_t stride = axis < 0 ? tensor.strides.n : tensor.strides.spatial[axis];
        if (length <= 1) continue;
        if (pitch && stride != *pitch * count) return std::nullopt;
        pitch = pitch.value_or(stride);
        count *= length;
    }
    return pitch.value_or(round_up(std::int64_t{tensor.channels}, 16));
}

/// True if every vector of this many channels is contiguous and aligned. The last of a pixel may be cut short.
inline bool has_channel_vectors(const ConvTensor& tensor, int width) {
    const ImageStrides& strides = tensor.strides;
    const std::int64_t all = strides.group | strides.n | strides.spatial[0] | strides.spatial[1] | strides.spatial[2];
    return width == 1 ||
           (strides.c == 1 && all % width == 0 && tensor.alignment >= smaller(width * size_of(tensor.type), 16));
}

/// The same for the result and its Ds, where no vector may be cut short.
inline bool has_output_vectors(const Conv& conv, int width) {
    for (const ConvTensor& d : conv.ds) {
        if (!has_channel_vectors(d, width)) return false;
    }
    return has_channel_vectors(conv.out, width) && conv.out.channels % width == 0;
}

/// The time of two things that overlap, but not perfectly. A higher power is nearer to the longer alone.
inline double blend(double first, double second, double power) {
    return std::pow(std::pow(first, power) + std::pow(second, power), 1 / power);
}

/// LaunchSetup::caveat of an instance whose tiles hold this many channels of the target.
inline const char* caveat_for_tile(const Conv& conv, int channels_in_tile) {
    const bool is_wasteful = conv.groups > 1 && conv.target().channels * 8 <= channels_in_tile;
    return is_wasteful ? "it is a slow, generic fallback here: its kernel is made for many more channels in a group"
                       : "";
}

}  // namespace ck::detail
