// A tile of pixels and channels at a time passes through L1, so that both tensors are touched in runs.
#include "ops/conv/cpu/layout_copy.hpp"
#include "ck/kernel/arch/cpu/instruction_sets.hpp"

namespace ck::detail::cpu {
namespace {

constexpr int tile_pixels = 128, tile_channels = 32;

/// Where the elements of a tile lie in one tensor.
struct Offsets {
    std::int64_t pixels[tile_pixels], channels[tile_channels];
};

template <int Count>
bool lie_together(const std::int64_t* offsets) {
    for (int i = 1; i < Count; ++i) {
        if (offsets[i] != offsets[0] + i) return false;
    }
    return true;
}

/// One side of a tile, in both tensors.
struct Side {
    const std::int64_t *from, *to;
    int length;
};

/// Reads along `read` and writes along `written`. Squares that lie together both ways are turned in registers.
template <class Element>
void transpose_tile(const Element* from, Element* to, Side read, Side written) {
    constexpr int side = 16 / sizeof(Element);
    using Bits = std::conditional_t<sizeof(Element) == 4, std::uint32_t,
                                    std::conditional_t<sizeof(Element) == 2, std::uint16_t, std::uint8_t>>;
    bool is_whole[tile_pixels / side];
    for (int j = 0; j < written.length; j += side)
        is_whole[j / side] = j + side <= written.length && lie_together<side>(written.to + j);
    for (int i = 0; i < read.length; i += side) {
        const bool reads_vectors = i + side <= read.length && lie_together<side>(read.from + i);
        for (int j = 0; j < written.length; j += side) {
            if (reads_vectors && is_whole[j / side]) {
                Vector<Bits, 16> square[side];
#pragma GCC unroll 16
                for (int k = 0; k < side; ++k)
                    square[k] = portable::load<Vector<Bits, 16>>(from + read.from[i] + written.from[j + k]);
                portable::transpose(square);
#pragma GCC unroll 16
                for (int k = 0; k < side; ++k) portable::store(to + read.to[i + k] + written.to[j], square[k]);
                continue;
            }
            for (int k = i; k < smaller(i + side, read.length); ++k) {
                for (int l = j; l < smaller(j + side, written.length); ++l)
                    to[read.to[k] + written.to[l]] = from[read.from[k] + written.from[l]];
            }
        }
    }
}

template <DataType Type>
void copy_tile(const LayoutCopy& job, Side pixels, Side channels) {
    using Element = element_t<Type>;
    const auto* const from = static_cast<const Element*>(job.from.data);
    auto* const to = TensorRef(job.to).at<Element>({});
    if (const auto* const addend = static_cast<const Element*>(job.addend.data)) {
        for (int i = 0; i < pixels.length; ++i) {
            for (int j = 0; j < channels.length; ++j) {
                const std::int64_t offset = pixels.from[i] + channels.from[j];
                to[pixels.to[i] + channels.to[j]] =
                    scaled_and_added<Type>(from[offset], addend[offset], job.addend.scale);
            }
        }
    } else if (channels.length > 1 && channels.to[1] == channels.to[0] + 1) {
        transpose_tile(from, to, pixels, channels);
    } else {
        transpose_tile(from, to, channels, pixels);
    }
}

void copy_layout(const LayoutCopy& job) {
    const ConvTensor& shape = job.to;
    const int all_channels = job.groups * shape.channels, all_pixels = shape.images * shape.pixels();
    const bool groups_are_innermost = job.from.strides.group == 1 || job.to.strides.group == 1;
    const FastDivisor inner(groups_are_innermost ? job.groups : shape.channels), width(shape.lengths[2]),
        height(shape.lengths[1]), depth(shape.lengths[0]);
    const std::int64_t across = ceil_div(all_channels, tile_channels),
                       tiles = across * ceil_div(all_pixels, tile_pixels);
#pragma omp parallel if (tiles > 4)
    {
        Offsets from, to;
        int placed = -1;  // the first pixel of the tables
#pragma omp for schedule(static)
        for (std::int64_t tile = 0; tile < tiles; ++tile) {
            const Extent first{int(tile / across) * tile_pixels, int(tile % across) * tile_channels};
            const Extent size{smaller(tile_pixels, all_pixels - first.m),
                              smaller(tile_channels, all_channels - first.n)};
            for (int i = 0; placed != first.m && i < size.m; ++i) {
                const auto [row, w] = width.divide(first.m + i);
                const auto [plane, h] = height.divide(row);
                const auto [image, d] = depth.divide(plane);
                from.pixels[i] = offset_of(job.from.strides, {0, image, {d, h, w}, 0});
                to.pixels[i] = offset_of(job.to.strides, {0, image, {d, h, w}, 0});
            }
            placed = first.m;
            for (int i = 0; i < size.n; ++i) {
                const auto [high, low] = inner.divide(first.n + i);
                const TensorIndex element{groups_are_innermost ? low : high, 0, {}, groups_are_innermost ? high : low};
                from.channels[i] = offset_of(job.from.strides, element);
                to.channels[i] = offset_of(job.to.strides, element);
            }
            with_copied_type(shape.type, [&](auto type) {
                copy_tile<type.value>(job, {from.pixels, to.pixels, size.m}, {from.channels, to.channels, size.n});
            });
        }
    }
}

}  // namespace

void copy_layouts(std::span<const LayoutCopy> copies, const Device&, hipStream_t) {
    for (const LayoutCopy& copy : copies) copy_layout(copy);
}

}  // namespace ck::detail::cpu
