// Copies a convolution's tensors into or out of the workspace, in any layout, a tile of pixels and channels at a time.
// Each side of the copy moves vectors along whichever of the two lies together there.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/conv/spec.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/core/with_width.hpp"

namespace ck::detail::gpu {

struct CopiedTensor {
    TensorRef tensor;
    bool is_along_channels;
    int bytes;
};

struct LayoutCopyJob {
    CopiedTensor from, to;
    Addend addend;  // only with single elements
    FastDivisor channels, w, h, d;
    int all_channels, all_pixels;  // in all groups, and in all images
    /// The sides of a tile are powers of two.
    int channel_bits, pixel_bits;
    FastDivisor tiles_across;
    int tiles;
};

/// One launch serves both operands.
struct LayoutCopyParams {
    LayoutCopyJob jobs[2];
};

inline constexpr int layout_copy_bytes = 16 << 10, layout_copy_longest_side = 256;

template <DataType Type>
struct LayoutCopyKernel : PlainKernel {
    using Params = LayoutCopyParams;
    using Element = element_t<Type>;
    static constexpr int threads = layout_copy_longest_side, blocks_per_unit = 4;

    struct Shared {
        /// For the tensor that is read, and the one that is written.
        std::int64_t channels[2][threads], pixels[2][threads];
        /// Lines lie as they are read. Each has a word of padding, for the banks.
        alignas(4) Element values[(layout_copy_bytes + 8 * threads) / sizeof(Element)];
    };
    static constexpr int shared_bytes = sizeof(Shared);

    /// A tile as one of the tensors has it.
    struct Lines {
        const std::int64_t *lines, *along;
        int count, length, length_bits;

        CK_DEVICE Lines(const Shared& shared, const LayoutCopyJob& job, int side, Extent extent) {
            const bool has_channels = side == 0 ? job.from.is_along_channels : job.to.is_along_channels;
            lines = has_channels ? shared.pixels[side] : shared.channels[side];
            along = has_channels ? shared.channels[side] : shared.pixels[side];
            count = has_channels ? extent.m : extent.n;
            length = has_channels ? extent.n : extent.m;
            length_bits = has_channels ? job.channel_bits : job.pixel_bits;
        }

        CK_DEVICE int pitch() const { return round_up(1 << length_bits, word) + word; }
    };

    static constexpr int word = 4 / sizeof(Element);

    /// A thread keeps its place within the lines.
    template <int Width>
    struct Share {
        int first, step, place;

        explicit CK_DEVICE Share(const Lines& tile) {
            const int start = thread_index() * Width;
            place = start & ((1 << tile.length_bits) - 1);
            first = place < tile.length ? start >> tile.length_bits : tile.count;
            step = threads * Width >> tile.length_bits;
        }
    };

    template <int Width>
    static CK_DEVICE void read(const LayoutCopyJob& job, const Lines& tile, Element* values) {
        using Vector = Pack<Element, Width>;
        constexpr int at_once = smaller(64 / Vector::bytes, 16), part = smaller(Width, word);
        const Share<Width> own(tile);
        const std::int64_t start = tile.along[own.place];
        const Element* const from = as_global(static_cast<const Element*>(job.from.tensor.data)) + start;
        CK_NO_UNROLL
        for (int first = own.first; first < tile.count; first += at_once * own.step) {
            Vector vectors[at_once] = {};
            CK_UNROLL
            for (int i = 0; i < at_once; ++i) {
                if (const int line = first + i * own.step; line < tile.count)
                    vectors[i] = Vector::load(from + tile.lines[line]);
            }
            CK_UNROLL
            for (int i = 0; i < at_once; ++i) {
                const int line = first + i * own.step;
                CK_UNROLL
                for (int j = 0; line < tile.count && j < Width / part; ++j)
                    Pack<Element, part>{{vectors[i].words[j]}}.store(values + line * tile.pitch() + own.place +
                                                                     j * part);
            }
        }
        if constexpr (Width == 1) {
            CK_NO_UNROLL
            for (int line = own.first; job.addend.data != nullptr && line < tile.count; line += own.step) {
                Element& value = values[line * tile.pitch() + own.place];
                value = scaled_and_added<Type>(
                    value, as_global(static_cast<const Element*>(job.addend.data))[start + tile.lines[line]],
                    job.addend.scale);
            }
        }
    }

    /// `steps` are from one line to the next, and within a line.
    template <int Width>
    static CK_DEVICE void write(const LayoutCopyJob& job, const Lines& tile, const Element* values, Extent steps) {
        const Share<Width> own(tile);
        Element* const to = as_global(job.to.tensor.at<Element>({})) + tile.along[own.place];
        CK_UNROLL_BY_4
        for (int line = own.first; line < tile.count; line += own.step) {
            const Element* const first = values + line * steps.m + own.place * steps.n;
            Pack<Element, Width>::of([&](int i) { return first[i * steps.n]; }).store(to + tile.lines[line]);
        }
    }

    static CK_DEVICE void place(const LayoutCopyJob& job, const TensorIndex& element,
                                std::int64_t (&table)[2][threads]) {
        table[0][thread_index()] = offset_of(job.from.tensor.strides, element);
        table[1][thread_index()] = offset_of(job.to.tensor.strides, element);
    }

    static CK_DEVICE void copy_tile(const LayoutCopyJob& job, int number, Shared& shared) {
        const auto [down, across] = job.tiles_across.divide(number);
        const Extent first{down << job.pixel_bits, across << job.channel_bits};
        const Extent extent{smaller(job.all_pixels - first.m, 1 << job.pixel_bits),
                            smaller(job.all_channels - first.n, 1 << job.channel_bits)};
        if (thread_index() < 1 << job.channel_bits) {
            const auto [group, channel] = job.channels.divide(first.n + thread_index());
            place(job, {group, 0, {}, channel}, shared.channels);
        }
        if (thread_index() < 1 << job.pixel_bits) {
            const auto [row, w] = job.w.divide(first.m + thread_index());
            const auto [plane, h] = job.h.divide(row);
            const auto [image, d] = job.d.divide(plane);
            place(job, {0, image, {d, h, w}, 0}, shared.pixels);
        }
        wait_for_previous_kernel();
        block_barrier();
        const Lines from(shared, job, 0, extent), to(shared, job, 1, extent);
        with_width<sizeof(Element)>(job.from.bytes, [&](auto bytes) CK_INLINE_LAMBDA {
            read<bytes.value / sizeof(Element)>(job, from, shared.values);
        });
        block_barrier();
        const bool transposes = job.from.is_along_channels != job.to.is_along_channels;
        const Extent steps{transposes ? 1 : from.pitch(), transposes ? from.pitch() : 1};
        with_width<sizeof(Element)>(job.to.bytes, [&](auto bytes) CK_INLINE_LAMBDA {
            write<bytes.value / sizeof(Element)>(job, to, shared.values, steps);
        });
    }

    static CK_DEVICE void run(const Params& params, std::byte* memory) {
        release_next_kernel();
        const int first_tiles = params.jobs[0].tiles;
        CK_NO_UNROLL
        for (int number = block_index(); number < first_tiles + params.jobs[1].tiles; number += block_count()) {
            if (number != block_index()) block_barrier();
            copy_tile(params.jobs[number < first_tiles ? 0 : 1], number < first_tiles ? number : number - first_tiles,
                      *reinterpret_cast<Shared*>(memory));
        }
    }
};

}  // namespace ck::detail::gpu
