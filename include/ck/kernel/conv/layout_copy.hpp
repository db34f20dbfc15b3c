// Copies a convolution's tensor into or out of the workspace, in any layout, a square of channels and pixels at a time.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/conv/spec.hpp"

namespace ck::detail::gpu {

struct LayoutCopyParams {
    TensorRef from, to;
    Addend addend;
    FastDivisor channels, w, h, d;
    int all_channels, all_pixels;  // in all groups, and in all images
    int squares_across;
    std::int64_t squares;
};

inline constexpr int layout_copy_side = 64;

template <DataType Type>
struct LayoutCopyKernel : PlainKernel {
    using Params = LayoutCopyParams;
    using Element = element_t<Type>;
    static constexpr int side = layout_copy_side, threads = 256, rounds = side * side / threads;

    /// Of a channel or a pixel.
    struct Offsets {
        std::int64_t from, to;
    };
    struct Shared {
        Offsets channels[side], pixels[side];
        Element values[side][side + 4 / sizeof(Element)];
    };
    static constexpr int shared_bytes = sizeof(Shared);

    static CK_DEVICE Offsets offsets_of(const Params& params, bool is_channel, int number) {
        const auto [group, channel] = params.channels.divide(is_channel ? number : 0);
        const auto [row, w] = params.w.divide(is_channel ? 0 : number);
        const auto [plane, h] = params.h.divide(row);
        const auto [image, d] = params.d.divide(plane);
        const TensorIndex element{group, image, {d, h, w}, channel};
        return {offset_of(params.from.strides, element), offset_of(params.to.strides, element)};
    }

    /// Calls act(pixel, channel). Neighbouring threads take neighbours in the tensor that has these strides.
    template <class Act>
    static CK_DEVICE void for_own_cells(const ImageStrides& strides, Extent extent, Act act) {
        const bool is_channels_last = strides.spatial[2] != 1;
        CK_UNROLL
        for (int round = 0; round < rounds; ++round) {
            const int fast = thread_index() % side, slow = thread_index() / side + round * (threads / side);
            const int pixel = is_channels_last ? slow : fast, channel = is_channels_last ? fast : slow;
            if (pixel < extent.m && channel < extent.n) act(round, pixel, channel);
        }
    }

    static CK_DEVICE void run(const Params& params, std::byte* memory) {
        Shared& shared = *reinterpret_cast<Shared*>(memory);
        release_next_kernel();
        wait_for_previous_kernel();
        CK_NO_UNROLL
        for (std::int64_t square = block_index(); square < params.squares; square += block_count()) {
            const Extent first{static_cast<int>(square / params.squares_across) * side,
                               static_cast<int>(square % params.squares_across) * side};
            const Extent extent{params.all_pixels - first.m, params.all_channels - first.n};
            if (const int own = thread_index() % side; thread_index() < side) {
                shared.channels[own] = offsets_of(params, true, first.n + own);
            } else if (thread_index() < 2 * side) {
                shared.pixels[own] = offsets_of(params, false, first.m + own);
            }
            block_barrier();
            const auto read = [&](const void* data, int pixel, int channel) {
                return as_global(
                    static_cast<const Element*>(data))[shared.pixels[pixel].from + shared.channels[channel].from];
            };
            Element values[rounds] = {};
            for_own_cells(params.from.strides, extent, [&](int round, int pixel, int channel) {
                values[round] = read(params.from.data, pixel, channel);
            });
            for_own_cells(params.from.strides, extent, [&](int round, int pixel, int channel) {
                shared.values[pixel][channel] =
                    params.addend.data == nullptr
                        ? values[round]
                        : scaled_and_added<Type>(values[round], read(params.addend.data, pixel, channel),
                                                 params.addend.scale);
            });
            block_barrier();
            for_own_cells(params.to.strides, extent, [&](int, int pixel, int channel) {
                as_global(params.to.at<Element>({}))[shared.pixels[pixel].to + shared.channels[channel].to] =
                    shared.values[pixel][channel];
            });
            block_barrier();
        }
    }
};

}  // namespace ck::detail::gpu
