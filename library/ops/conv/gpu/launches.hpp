// What the GPU's convolution families launch before and after their own kernels.
#pragma once

#include "ck/kernel/conv/output.hpp"
#include "ops/conv/staging.hpp"
#include "ops/gemm/fusion_order.hpp"
#include "ops/gemm/gpu/reduction.hpp"

namespace ck::detail::gpu {

void copy_layouts(std::span<const LayoutCopy> copies, const Device& device, hipStream_t stream);

/// A kernel that starts its sums from the bias can only do so if alpha is 1. Otherwise it takes the general form.
enum class BiasUse : std::uint8_t { added, starts_sums };

inline ConvOutput output_of(const Conv& conv, BiasUse use = BiasUse::added) {
    ConvOutput output{.out = conv.out, .ds = {}, .epilogue = conv.epilogue};
    std::ranges::copy(conv.ds, output.ds);
    if (!conv.steps) return output;
    const bool takes_bias = use == BiasUse::added || conv.steps->alpha == 1;
    const auto is_bias = [&](int d) {
        const ImageStrides& strides = conv.ds[d].strides;
        return takes_bias && (strides.n | strides.spatial[0] | strides.spatial[1] | strides.spatial[2]) == 0;
    };
    FusionOrder order(*conv.steps, is_bias);
    if (!takes_bias) order.steps.form = FusedSteps::Form::general;
    order.arrange(output);
    return output;
}

inline void launch_reduction(const KernelHandle& kernel, const Conv& conv, const Device& device,
                             const SharedTiles& tiles, hipStream_t stream) {
    launch_reduction(kernel, product_of(conv), device, SplitConvOutput{conv.op, ConvWalk(conv), output_of(conv)},
                     has_output_vectors(conv, reduce_width), tiles, stream);
}

/// Backward for weights, a filter as that of one group. Nothing if its groups do not follow one another.
inline std::optional<Conv> with_groups_joined(Conv conv) {
    ImageStrides& strides = conv.out.strides;
    if (conv.out.images == 1) strides.n = strides.group;
    if (conv.groups > 1 && strides.group != conv.out.images * strides.n) return std::nullopt;
    conv.a.channels = conv.out.images *= std::exchange(conv.groups, 1);
    return conv;
}

/// For small groups. Each slot has a row of `pitch` sums for every filter of every group.
inline void launch_filter_reduction(const KernelHandle& kernel, const Conv& conv, const Device& device,
                                    const void* slots, int pitch, int slices, hipStream_t stream) {
    const Conv joined = with_groups_joined(conv).value();
    launch_reduction(kernel, joined, device,
                     {slots, {joined.out.images, pitch}, TileOrder({1, 1}, 1, 1), WorkSplit(1, slices, 1, 1, slices)},
                     stream);
}

}  // namespace ck::detail::gpu
