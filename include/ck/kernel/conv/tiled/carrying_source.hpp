// The quick operand source of a convolution. It has 32-bit offsets, and carries its place along K from step to step,
// where the general one divides.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/conv/counting.hpp"
#include "ck/kernel/gemm/tiled/lds_tile.hpp"

namespace ck::detail::tiled {

/// A line has one bit for each tap of each axis.
inline constexpr int max_summed_taps = 32;

/// Adds to one digit of a number, and returns what is carried to the next.
CK_DEVICE int add_to_digit(int& digit, int amount, int radix) {
    const unsigned sum = unsigned(digit) + amount, wrapped = sum - radix;
    digit = static_cast<int>(smaller(sum, wrapped));
    return sum >= unsigned(radix) ? 1 : 0;
}

/// As in a MatrixSource, the first step takes the odd remainder of K.
template <class MatrixFormat, bool KMajor, int Depth, Operator Op, Counting Lines, Counting Ks>
struct CarryingSource {
    using Format = MatrixFormat;
    using Cell = ConvWalk::Cell;
    using Tap = ConvWalk::Tap;
    static constexpr bool k_major = KMajor;
    static constexpr int element_bytes = sizeof(typename Format::Element);

    const ConvWalk& walk;
    const TensorRef& tensor;
    ConvEntry entry;
    int first_line, lines;  // that lie within the product
    int first_k, first_depth;

    /// A value of K, as its digits.
    CK_DEVICE auto place_of(int k) const {
        if constexpr (counts_cells(Ks)) {
            return walk.cell(k);
        } else {
            return walk.tap(entry, k);
        }
    }

    CK_DEVICE void add(Cell& cell, const Cell& step) const {
        int carry = add_to_digit(cell.at.w, step.at.w, walk.w.cells.divisor());
        carry = add_to_digit(cell.at.h, step.at.h + carry, walk.h.cells.divisor());
        cell.image += step.image + add_to_digit(cell.at.d, step.at.d + carry, walk.d.cells.divisor());
    }

    CK_DEVICE void add(Tap& tap, const Tap& step) const {
        int carry = add_to_digit(tap.channel, step.channel, walk.channels.divisor());
        carry = add_to_digit(tap.at.w, step.at.w + carry, entry.w.by_taps.divisor());
        tap.at.d += step.at.d + add_to_digit(tap.at.h, step.at.h + carry, entry.h.by_taps.divisor());
    }

    /// Within the group. Parts wrap around, but the sum of two is right wherever there is an element.
    CK_DEVICE std::uint32_t bytes_to(const TensorIndex& part) const {
        const ImageStrides& strides = tensor.strides;
        const auto term = [](int index, std::int64_t stride) {
            return std::uint32_t(index) * (std::uint32_t(stride) * element_bytes);
        };
        return term(part.image, strides.n) + term(part.at.d, strides.spatial[0]) + term(part.at.h, strides.spatial[1]) +
               term(part.at.w, strides.spatial[2]) + term(part.channel, 1);
    }

    CK_DEVICE std::uint32_t bits_of(Spatial tap) const {
        const auto bit = [](int first, int index) { return 1U << first % 32 << index % 32U; };
        return bit(0, tap.w) | bit(entry.w.taps, tap.h) | bit(entry.w.taps + entry.h.taps, tap.d);
    }

    /// The bits of the taps that fall into the padding, from a window's corner.
    CK_DEVICE std::uint32_t missing_taps(Spatial corner) const {
        std::uint32_t bits = 0;
        const auto append = [&](const ConvAxis& axis, int taps, int first) CK_INLINE_LAMBDA {
            CK_NO_UNROLL
            for (int tap = taps - 1; tap >= 0; --tap)
                bits = 2 * bits + (unsigned(first + tap * axis.tap_step) >= unsigned(axis.source_length) ? 1 : 0);
        };
        append(walk.d, entry.d.taps, corner.d);
        append(walk.h, entry.h.taps, corner.h);
        append(walk.w, entry.w.taps, corner.w);
        return bits;
    }

    /// Lines past the edge read the last line again, since their sums are never written.
    template <class Map>
    class Cursor {
        using Place = std::conditional_t<counts_cells(Ks), Cell, Tap>;
        static constexpr int places = Map::slots_share_k ? 1 : Map::slots;

    public:
        CK_DEVICE Cursor(const CarryingSource& source, TileOffset own)
            : source_(source),
              base_(gpu::uniform(source.tensor.template at<typename Format::Element>({source.entry.group, 0, {}, 0}))),
              own_k_(own.k),
              step_(source.place_of(Depth)) {
            CK_UNROLL
            for (int slot = 0; slot < Map::slots; ++slot) {
                const TileOffset at = Map::at(own, slot);
                const int line = source.first_line + smaller(at.line, source.lines - (KMajor ? 1 : Map::width));
                const TensorIndex part = counted<Op, Lines>(source.walk, source.entry, line);
                lines_[slot] = {source.bytes_to(part), part.at,
                                Lines == Counting::source_cells ? source.missing_taps(part.at) : 0};
                if (slot < places) places_[slot] = source.place_of(source.first_k + at.k);
            }
        }

        CK_DEVICE const std::byte* base() const { return static_cast<const std::byte*>(base_); }
        CK_DEVICE std::uint32_t offset(int slot) const { return lines_[slot].offset + source_.bytes_to(along_k(slot)); }

        template <bool FirstStep>
        CK_DEVICE bool has_data(int slot) const {
            bool exists = !FirstStep || own_k_ + Map::of_slot(slot).k < source_.first_depth;
            if constexpr (Lines == Counting::source_cells)
                exists &= (lines_[slot].missing_taps & source_.bits_of(places_[slot % places].at)) == 0;
            if constexpr (Lines == Counting::source_taps)
                exists &= source_.walk.source_holds(lines_[slot].at + along_k(slot).at);
            return exists;
        }

        template <bool FirstStep>
        CK_DEVICE void advance() {
            const Place step = FirstStep ? source_.place_of(source_.first_depth) : step_;
            CK_UNROLL
            for (Place& place : places_) source_.add(place, step);
        }

    private:
        struct Line {
            std::uint32_t offset;
            Spatial at;
            std::uint32_t missing_taps;
        };

        CK_DEVICE TensorIndex along_k(int slot) const {
            if constexpr (counts_cells(Ks)) {
                return part_of<Ks>(source_.walk, source_.entry, places_[slot % places]);
            } else {
                return part_of<Op, Ks>(source_.walk, source_.entry, places_[slot % places]);
            }
        }

        CarryingSource source_;
        const void* base_;
        int own_k_;
        Place step_, places_[places];
        Line lines_[Map::slots];
    };
};

}  // namespace ck::detail::tiled
