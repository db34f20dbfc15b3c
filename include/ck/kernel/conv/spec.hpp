// The compile-time description of a convolution instance, and what ConvBuilder's rules need to know about a problem.
#pragma once

#include "ck/kernel/conv/walk.hpp"
#include "ck/kernel/gemm/spec.hpp"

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

/// One element of an operand that has an addend.
template <DataType Type>
CK_HOST_DEVICE element_t<Type> scaled_and_added(element_t<Type> first, element_t<Type> second, float scale) {
    return narrow<Type>(scale * static_cast<float>(widen(first)) + static_cast<float>(widen(second)));
}

inline std::int64_t count_phases(const Conv& conv) {
    if (conv.op != Operator::conv_bwd_data) return 1;
    return std::int64_t{conv.axes[0].stride} * conv.axes[1].stride * conv.axes[2].stride;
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

inline Support require_channels(const ConvTensor& tensor, int multiple) {
    if (tensor.channels % multiple == 0) return {};
    return refuse("a group of ", tensor.name, " has ", tensor.channels,
                  " channels but this instance needs a multiple of ", multiple, "; use one with narrower vectors");
}

}  // namespace ck::detail
