// The compile-time description of a convolution instance, and what its host side needs to know about a problem.
#pragma once

#include <optional>

#include "ck/kernel/conv_walk.hpp"
#include "ck/kernel/gemm_spec.hpp"
#include "ck/kernel/split_choice.hpp"

namespace ck::detail {

/// `Gemm` is the GemmSpec of its product: rcr forward, rrr backward for data, and crr backward for weights.
template <Operator Op, class Gemm>
struct ConvSpec : Gemm {
    static constexpr Operator op = Op;
    static constexpr bool has_phases = Op == Operator::conv_bwd_data, sums_pixels = Op == Operator::conv_bwd_weight;

    static constexpr Signature signature = [] {
        Signature result = Gemm::signature;
        result.op = Op;
        result.a[0].layout = result.b[0].layout = result.out.layout = Layout::strided;
        for (Operand& d : result.ds) d.layout = Layout::strided;
        return result;
    }();
};

inline std::int64_t count_phases(const Conv& conv) {
    if (conv.op != Operator::conv_bwd_data) return 1;
    return std::int64_t{conv.axes[0].stride} * conv.axes[1].stride * conv.axes[2].stride;
}

/// Phases differ in depth, so like the groups of a GEMM they are never split.
inline const Knobs& knobs_for(const Conv& conv, const Knobs& requested) {
    return count_phases(conv) > 1 ? no_split : requested;
}

/// The sizes of the matrix products, for the GEMM's own counting and costing. Its matrices hold only their bytes. The
/// depth is the mean of the phases, with the source's channels rounded up to a multiple of `channel_step`.
inline GemmGeometry product_of(const Conv& conv, int channel_step = 1) {
    const std::int64_t phases = count_phases(conv);
    const std::int64_t cells = std::int64_t{conv.target().images} * ConvWalk(conv).cells_per_image();
    const std::int64_t window = conv.filter().pixels() * round_up(std::int64_t{conv.source().channels}, channel_step);
    GemmGeometry product;
    product.m = conv.sums_pixels() ? conv.target().channels : cells;
    product.n = conv.sums_pixels() ? window : conv.target().channels;
    product.k = conv.sums_pixels() ? cells : ceil_div(window, phases);
    product.batch = static_cast<std::int64_t>(smaller(double(phases) * conv.groups, 0x1p40));
    const auto share = [&](const ConvTensor& tensor) {
        return MatrixGeometry{.lines = ceil_div(std::int64_t{tensor.images} * tensor.pixels(), phases),
                              .line_length = tensor.channels,
                              .element_bytes = size_of(tensor.type)};
    };
    product.a_matrix = share(conv.a);
    product.b_matrix = share(conv.b);
    product.out_matrix = share(conv.out);
    return product;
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

inline Support require_channels(const ConvTensor& tensor, int multiple) {
    if (tensor.channels % multiple == 0) return {};
    return refuse("a group of ", tensor.name, " has ", tensor.channels,
                  " channels but this instance needs a multiple of ", multiple, "; use one with narrower vectors");
}

/// The same for the result and its Ds, where no vector may be cut short.
inline bool has_output_vectors(const Conv& conv, int width) {
    for (const ConvTensor& d : conv.ds) {
        if (!has_channel_vectors(d, width)) return false;
    }
    return has_channel_vectors(conv.out, width) && conv.out.channels % width == 0;
}

/// LaunchSetup::caveat of an instance whose tiles hold this many channels of the target.
inline const char* caveat_for_tile(const Conv& conv, int channels_in_tile) {
    const bool is_wasteful = conv.groups > 1 && conv.target().channels * 8 <= channels_in_tile;
    return is_wasteful ? "it is a slow, generic fallback here: its kernel is made for many more channels in a group"
                       : "";
}

}  // namespace ck::detail
