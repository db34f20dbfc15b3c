// The general operand source of a convolution, which gathers each tile from a tensor of any size as it lies.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/conv/counting.hpp"
#include "ck/kernel/gemm/tiled/lds_tile.hpp"

namespace ck::detail::tiled {

/// An element's offset is the sum of one part from its line and one from its value of K. So is its place in the source.
template <class MatrixFormat, bool KMajor, int Depth, Operator Op, Counting Lines, Counting Ks>
struct ConvSource {
    using Format = MatrixFormat;
    static constexpr bool k_major = KMajor;
    static constexpr int element_bytes = sizeof(typename Format::Element);
    static constexpr bool has_padding = Lines == Counting::source_cells || Lines == Counting::source_taps;

    const ConvWalk& walk;
    const TensorRef& tensor;
    ConvEntry entry;
    int first_line, lines;  // that lie within the product
    Range depth;

    struct Part {
        std::int64_t offset;
        Spatial at;
    };

    template <Counting What>
    CK_DEVICE Part part(int number) const {
        TensorIndex element = counted<Op, What>(walk, entry, number);
        element.group = What == Lines ? entry.group : 0;
        return {offset_of(tensor.strides, element), element.at};
    }

    /// Lines past the edge read the last line again, since their sums are never written.
    template <class Map>
    class Cursor {
    public:
        CK_DEVICE Cursor(const ConvSource& source, TileOffset own) : source_(source), k_(source.depth.first + own.k) {
            CK_UNROLL
            for (int slot = 0; slot < Map::slots; ++slot) {
                const int line = smaller(own.line + Map::of_slot(slot).line, source.lines - (KMajor ? 1 : Map::width));
                lines_[slot] = source.template part<Lines>(source.first_line + line);
            }
        }

        CK_DEVICE const std::byte* base() const { return static_cast<const std::byte*>(source_.tensor.data); }
        CK_DEVICE std::int64_t offset(int slot) const {
            return (lines_[slot].offset + along_k(slot).offset) * element_bytes;
        }

        template <bool FirstStep>
        CK_DEVICE bool has_data(int slot) const {
            const bool is_inside = !has_padding || source_.walk.source_holds(lines_[slot].at + along_k(slot).at);
            return is_inside && k_ + Map::of_slot(slot).k < source_.depth.end;
        }

        template <bool FirstStep>
        CK_DEVICE void advance() {
            k_ += Depth;
        }

    private:
        /// Most slots share their value of K, and then the compiler works it out once.
        CK_DEVICE Part along_k(int slot) const {
            return source_.template part<Ks>(smaller(k_ + Map::of_slot(slot).k, source_.depth.end));
        }

        ConvSource source_;
        int k_;
        Part lines_[Map::slots];
    };
};

}  // namespace ck::detail::tiled
