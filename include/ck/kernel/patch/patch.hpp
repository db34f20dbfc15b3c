// What the patch kernels share. They serve convolutions with few channels in a group, where a tile of an implicit GEMM
// would be mostly padding. A block keeps the weights of one chunk of channels in registers, and takes one rectangle of
// cells after another, with all that its windows meet in shared memory. While it waits for that, other blocks compute.
#pragma once

#include "ck/kernel/gpu/conv_output.hpp"

namespace ck::detail::patch {

/// A rectangle of pixels in shared memory, with the same run of channels from each.
struct Area {
    int offset;  // in bytes, as is the pitch of a pixel
    int pitch;
    int pixels;
    FastDivisor columns, vectors;

    CK_HOST_DEVICE int row_bytes() const { return columns.divisor() * pitch; }
};

/// Channels are counted through all groups.
struct Chunk {
    int source_channels, target_channels;
    /// If one group has several chunks, this many in a row have the same source channels.
    int sharers = 1;
};

struct PatchParams {
    ConvWalk walk;
    TensorRef source, target, filter;
    gpu::ConvOutput output;
    int all_source_channels, all_target_channels;
    FastDivisor group_targets;  // channels
    Chunk chunk;
    FastDivisor chunks, slices;  // a slice is the patches of one block
    Extent cells;                // of a patch
    FastDivisor across, down;    // patches in an image
    FastDivisor items_across;    // in a patch
    int patches;
    Area source_area, target_area;
    int zeros;  // the offset of 16 bytes of them, after all else
    /// Backward for weights: for each group and slice, a row of `slot_pitch` sums for each target channel.
    float* slots;
    int slot_pitch;
};

/// What a block keeps for all its patches.
struct Assignment {
    ConvEntry phase;
    int first_source_channel, first_target_channel;
    int slice;

    template <bool HasPhases>
    static CK_DEVICE Assignment own(const PatchParams& params) {
        const auto [rest, chunk] = params.chunks.divide(gpu::block_index());
        const auto [phase, slice] = params.slices.divide(rest);
        return {params.walk.entry<HasPhases>(HasPhases ? phase * params.walk.groups.divisor() : 0),
                chunk / params.chunk.sharers * params.chunk.source_channels, chunk * params.chunk.target_channels,
                slice};
    }

    /// The slot's row of one target channel.
    CK_DEVICE float* sums_of(const PatchParams& params, int target_channel) const {
        const auto [group, channel] = params.group_targets.divide(target_channel);
        const std::int64_t slot = std::int64_t{group} * params.slices.divisor() + slice;
        return gpu::as_global(params.slots) + (slot * params.group_targets.divisor() + channel) * params.slot_pitch;
    }
};

struct Patch {
    int image;
    Point first;   // cell
    Extent cells;  // that the target holds
};

/// Where an area's first pixel lies in a tensor, and how many rows and columns that has.
struct Cut {
    int image, first_channel, channels;
    Point first;
    Extent size;
};

/// Calls move(place in shared memory, whether the tensor has it, place there) for each of a thread's vectors.
template <class Element, int Threads, int Width, class Move>
CK_DEVICE void for_own_vectors(const Area& area, const TensorRef& tensor, const Cut& cut, std::byte* shared,
                               Move move) {
    const Element* const image = gpu::as_global(tensor.at<Element>({0, cut.image, {}, 0}));
    const int* const strides = tensor.strides.spatial;
    CK_UNROLL_BY_4
    for (int number = gpu::thread_index(); number < area.pixels * area.vectors.divisor(); number += Threads) {
        const auto [pixel, vector] = area.vectors.divide(number);
        const auto [row, column] = area.columns.divide(pixel);
        const int h = cut.first.h + row, w = cut.first.w + column, channel = cut.first_channel + vector * Width;
        const bool is_inside =
            unsigned(h) < unsigned(cut.size.m) && unsigned(w) < unsigned(cut.size.n) && channel < cut.channels;
        move(shared + area.offset + pixel * area.pitch + vector * Width * sizeof(Element), is_inside,
             image + (is_inside ? unsigned(h * strides[1] + w * strides[2]) + unsigned(channel) : 0));
    }
}

template <class Element, int Threads>
CK_DEVICE void fetch_vectors(const Area& area, const TensorRef& tensor, const Cut& cut, std::byte* shared) {
    using Vector = Pack<Element, 16 / sizeof(Element)>;
    for_own_vectors<Element, Threads, 16 / sizeof(Element)>(
        area, tensor, cut, shared, [](std::byte* to, bool is_inside, const Element* from) {
            if constexpr (gpu::compiling_for<gpu::Architecture::nvidia>) {
                if (is_inside)
                    return gpu::copy_to_shared<sizeof(Vector)>(to, reinterpret_cast<const std::byte*>(from), 0);
            }
            (is_inside ? Vector::load(from) : Vector{}).store(to);
        });
}

/// For at most `Width` channels in all, in any layout. They are padded with zeros.
template <class Element, int Threads, int Width>
CK_DEVICE void fetch_pixels(const Area& area, const TensorRef& tensor, const Cut& cut, std::byte* shared) {
    for_own_vectors<Element, Threads, Width>(
        area, tensor, cut, shared, [&](std::byte* to, bool is_inside, const Element* from) {
            Pack<Element, Width>::of([&](int i) {
                return is_inside && i < cut.channels ? from[i * tensor.strides.c] : Element{};
            }).store(to);
        });
}

/// Calls compute(patch) for each of the block's patches, once it is in shared memory. `NarrowWidth` is 0, or the width
/// for fetch_pixels.
template <class Spec, int Threads, int NarrowWidth, class Compute>
CK_DEVICE void for_own_patches(const PatchParams& params, const Assignment& own, std::byte* shared, Compute compute) {
    using Element = typename Spec::A::Element;
    const ConvWalk& walk = params.walk;
    const auto cells_held = [](const ConvAxis& axis, const Sweep& sweep) {
        return axis.phases.divide(axis.target_length - sweep.first_target + axis.phases.divisor() - 1).quotient;
    };
    const Extent cells{cells_held(walk.h, own.phase.h), cells_held(walk.w, own.phase.w)};
    if (gpu::thread_index() == 0) Pack<std::uint32_t, 4>{}.store(shared + params.zeros);
    CK_NO_UNROLL
    for (int number = own.slice; number < params.patches; number += params.slices.divisor()) {
        const auto [band, column] = params.across.divide(number);
        const auto [image, row] = params.down.divide(band);
        const Point first{0, row * params.cells.m, column * params.cells.n};
        const Cut source{image,
                         own.first_source_channel,
                         params.all_source_channels,
                         walk.corner(own.phase, first),
                         {walk.h.source_length, walk.w.source_length}};
        if constexpr (NarrowWidth > 0) {
            fetch_pixels<Element, Threads, NarrowWidth>(params.source_area, params.source, source, shared);
        } else {
            fetch_vectors<Element, Threads>(params.source_area, params.source, source, shared);
        }
        if constexpr (Spec::sums_pixels) {
            fetch_vectors<Element, Threads>(params.target_area, params.target,
                                            {image, own.first_target_channel, params.all_target_channels, first, cells},
                                            shared);
        }
        gpu::close_copy_group();
        if constexpr (gpu::compiling_for<gpu::Architecture::nvidia>) gpu::wait_for_copies<0>();
        gpu::block_barrier();
        compute(Patch{
            image, first, {smaller(params.cells.m, cells.m - first.h), smaller(params.cells.n, cells.n - first.w)}});
        gpu::block_barrier();
    }
}

/// The shared memory of a block, if a compute unit is to hold this many. AMD's has 64 KiB.
constexpr int shared_bytes_for(int blocks) { return smaller(224 / blocks - 1, 64) << 10; }

}  // namespace ck::detail::patch
