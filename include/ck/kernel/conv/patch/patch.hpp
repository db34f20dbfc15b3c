// What the patch kernels share. They serve convolutions with few channels in a group, where a tile of an implicit GEMM
// would be mostly padding. A block keeps the weights of one chunk of channels in registers, and takes one rectangle of
// cells after another, with all that its windows meet in shared memory. With two stages it
// fetches the next while it computes. With one it counts on other blocks, but those tend to wait at the same time.
#pragma once

#include "ck/kernel/conv/output.hpp"

namespace ck::detail::patch {

/// A rectangle of pixels in shared memory, with the same run of channels from each.
struct Area {
    int offset;  // in bytes, as is the pitch of a pixel
    int pitch;
    int rows, row_bytes;
    FastDivisor pixel_vectors, row_vectors;
    int rows_at_once;  // that the threads of a block fetch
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
    /// Backward for weights: for each slice, a row of `slot_pitch` sums for each target channel.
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
        const std::int64_t row = std::int64_t{slice} * params.all_target_channels + target_channel;
        return gpu::as_global(params.slots) + row * params.slot_pitch;
    }
};

struct Patch {
    int image;
    Spatial first;  // cell
    Extent cells;   // that the target holds
};

/// Where an area's first pixel lies in a tensor, and how many rows and columns that has.
struct Cut {
    int image, first_channel, channels;
    Spatial first;
    Extent size;
};

/// One vector of every few rows of an area. A thread works out its place once, and then only adds.
template <class Element>
struct Column {
    std::byte* to;
    const Element* image;
    unsigned offset;  // in the image. It wraps round in the padding
    int h, end, height;
    int step, shared_step;
    unsigned image_step;

    CK_DEVICE bool is_done() const { return h >= end; }
    CK_DEVICE bool is_inside() const { return unsigned(h) < unsigned(height); }
    CK_DEVICE void advance() {
        h += step;
        to += shared_step;
        offset += image_step;
    }
};

template <class Element, int Threads, int Width, class Fetch>
CK_DEVICE void for_own_columns(const Area& area, const TensorRef& tensor, const Cut& cut, std::byte* shared,
                               Fetch fetch) {
    const Element* const image = gpu::as_global(tensor.at<Element>({0, cut.image, {}, 0}));
    const unsigned down = tensor.strides.spatial[1], along = tensor.strides.spatial[2];
    CK_NO_UNROLL
    for (int number = gpu::thread_index(); number < area.rows_at_once * area.row_vectors.divisor(); number += Threads) {
        const auto [row, in_row] = area.row_vectors.divide(number);
        const auto [column, vector] = area.pixel_vectors.divide(in_row);
        const int h = cut.first.h + row, w = cut.first.w + column, channel = cut.first_channel + vector * Width;
        fetch(Column<Element>{
            .to = shared + area.offset + row * area.row_bytes + column * area.pitch + vector * Width * sizeof(Element),
            .image = image,
            .offset = h * down + w * along + channel,
            .h = h,
            .end = cut.first.h + area.rows,
            .height = unsigned(w) < unsigned(cut.size.n) && channel < cut.channels ? cut.size.m : 0,
            .step = area.rows_at_once,
            .shared_step = area.rows_at_once * area.row_bytes,
            .image_step = area.rows_at_once * down});
    }
}

/// For fetches that pass through registers. It starts several before it waits for one.
template <int AtOnce, class Element, class Load>
CK_DEVICE void fetch_column(Column<Element> column, Load load) {
    CK_NO_UNROLL
    while (!column.is_done()) {
        decltype(load(0U)) values[AtOnce];
        Column<Element> ahead = column;
        CK_UNROLL
        for (int i = 0; i < AtOnce; ++i, ahead.advance())
            values[i] = load(ahead.is_inside() ? ahead.offset : 0).or_zeros(ahead.is_inside());
        CK_UNROLL
        for (int i = 0; i < AtOnce; ++i, column.advance()) {
            if (!column.is_done()) values[i].store(column.to);
        }
    }
}

template <class Element, int Threads>
CK_DEVICE void fetch_vectors(const Area& area, const TensorRef& tensor, const Cut& cut, std::byte* shared) {
    constexpr int width = 16 / sizeof(Element);
    for_own_columns<Element, Threads, width>(area, tensor, cut, shared, [](Column<Element> column) CK_INLINE_LAMBDA {
        if constexpr (gpu::compiling_for<gpu::Architecture::nvidia>) {
            CK_NO_UNROLL
            for (; !column.is_done(); column.advance())
                gpu::copy_or_clear(column.to, column.image + column.offset, column.is_inside());
        } else {
            fetch_column<4>(column, [&](unsigned offset) { return Pack<Element, width>::load(column.image + offset); });
        }
    });
}

/// For at most `Width` channels in all, in any layout. They are padded with zeros.
template <class Element, int Threads, int Width>
CK_DEVICE void fetch_pixels(const Area& area, const TensorRef& tensor, const Cut& cut, std::byte* shared) {
    for_own_columns<Element, Threads, Width>(area, tensor, cut, shared, [&](Column<Element> column) CK_INLINE_LAMBDA {
        // Loads without a condition need far fewer instructions, so a missing channel reads the last and is masked.
        using Pixel = Pack<Element, Width>;
        const Pixel mask = Pixel::of([&](int i) { return Element{std::uint16_t(i < cut.channels ? 0xffff : 0)}; });
        const Element* planes[Width];
        CK_UNROLL
        for (int i = 0; i < Width; ++i)
            planes[i] = gpu::as_global(column.image + smaller(i, cut.channels - 1) * tensor.strides.c);
        fetch_column<32 / Width>(column, [&](unsigned offset) CK_INLINE_LAMBDA {
            Pixel pixel = Pixel::of([&](int i) { return planes[i][offset]; });
            CK_UNROLL
            for (int i = 0; i < Width / 2; ++i) pixel.words[i] &= mask.words[i];
            return pixel;
        });
    });
}

/// The shared memory of a block, if a compute unit is to hold this many. With one stage it fits AMD's 64 KiB.
CK_HOST_DEVICE constexpr int shared_bytes_for(int blocks, int stages) {
    return smaller(224 / blocks - 1, 64 * stages) << 10;
}

/// Calls compute(patch, stage) for each of the block's patches, once it is in that part of shared memory.
/// `NarrowWidth` is 0, or the width for fetch_pixels.
template <class Spec, int Threads, int NarrowWidth, class Compute>
CK_DEVICE void for_own_patches(const PatchParams& params, const Assignment& own, std::byte* shared, Compute compute) {
    constexpr int stages = Spec::config.stages, stage_bytes = shared_bytes_for(Spec::config.blocks, stages) / stages;
    static_assert(stages == 1 || stages == 2, "stages must be 1 or 2");
    using Element = typename Spec::A::Element;
    const ConvWalk& walk = params.walk;
    const auto cells_held = [](const ConvAxis& axis, const Sweep& sweep) {
        return axis.phases.divide(axis.target_length - sweep.first_target + axis.phases.divisor() - 1).quotient;
    };
    const Extent cells{cells_held(walk.h, own.phase.h), cells_held(walk.w, own.phase.w)};
    const auto patch_at = [&](int number) CK_INLINE_LAMBDA {
        const auto [band, column] = params.across.divide(number);
        const auto [image, row] = params.down.divide(band);
        const Spatial first{0, row * params.cells.m, column * params.cells.n};
        return Patch{
            image, first, {smaller(params.cells.m, cells.m - first.h), smaller(params.cells.n, cells.n - first.w)}};
    };
    const auto fetch = [&](const Patch& patch, std::byte* stage) CK_INLINE_LAMBDA {
        if constexpr (Spec::sums_pixels) {
            fetch_vectors<Element, Threads>(
                params.target_area, params.target,
                {patch.image, own.first_target_channel, params.all_target_channels, patch.first, cells}, stage);
        }
        const Cut source{patch.image,
                         own.first_source_channel,
                         params.all_source_channels,
                         walk.corner(own.phase, patch.first),
                         {walk.h.source_length, walk.w.source_length}};
        if constexpr (NarrowWidth > 0) {
            fetch_pixels<Element, Threads, NarrowWidth>(params.source_area, params.source, source, stage);
        } else {
            fetch_vectors<Element, Threads>(params.source_area, params.source, source, stage);
        }
        gpu::close_copy_group();
    };
    const auto wait = [] {
        if constexpr (gpu::compiling_for<gpu::Architecture::nvidia>) gpu::wait_for_copies<0>();
        gpu::block_barrier();
    };

    if (gpu::thread_index() < stages)
        Pack<std::uint32_t, 4>{}.store(shared + gpu::thread_index() * stage_bytes + params.zeros);
    // With two stages, the first turn only fetches.
    const int step = params.slices.divisor(), ahead = (stages - 1) * step;
    CK_NO_UNROLL
    for (int number = own.slice - ahead, offset = 0; number < params.patches; number += step) {
        std::byte* const stage = shared + offset;
        if (stages > 1) offset ^= stage_bytes;
        if (number + ahead < params.patches) fetch(patch_at(number + ahead), shared + offset);
        if (stages == 1) wait();
        if (number >= 0) compute(patch_at(number), stage);
        wait();
    }
}

}  // namespace ck::detail::patch
