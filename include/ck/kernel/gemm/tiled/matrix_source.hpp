// The operand source of a GEMM: where in global memory each element of a tile comes from. Another operator supplies
// its own, with the same members.
#pragma once

#include <cstddef>

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/gemm/tiled/lds_tile.hpp"

namespace ck::detail::tiled {

/// The steps along K. The first takes the odd remainder, and an empty K gets one step of zeros.
struct Steps {
    int count, first_depth;

    template <int Depth, class Length>
    static CK_DEVICE Steps along(Length depth) {
        const int count = larger(static_cast<int>(ceil_div(depth, Depth)), 1);
        return {count, static_cast<int>(depth - Length{count - 1} * Depth)};
    }
};

/// Only the first step needs a test for each vector, since the others are full. Lines
/// past the edge read the last line again, since their sums are never written.
template <class MatrixFormat, bool KMajor, int Depth, class Offset>
struct MatrixSource {
    using Format = MatrixFormat;
    static constexpr bool k_major = KMajor;
    static constexpr int element_bytes = sizeof(typename Format::Element);

    const void* first;  // the tile's first line, at the first value of K
    std::int64_t ld;
    int lines;        // that lie within the matrix
    int first_depth;  // values of K in the first step

    /// One thread's walk along K.
    template <class Map>
    class Cursor {
    public:
        CK_DEVICE Cursor(const MatrixSource& source, TileOffset own)
            : base_(gpu::uniform(static_cast<const std::byte*>(source.first))),
              k_bytes_(KMajor ? element_bytes : gpu::uniform(source.ld) * element_bytes),
              first_depth_(gpu::uniform(source.first_depth)),
              own_(own) {
            CK_UNROLL
            for (int slot = 0; slot < Map::slots; ++slot) {
                const TileOffset at = Map::at(own, slot);
                const int line = smaller(at.line, source.lines - (KMajor ? 1 : Map::width));
                const auto row = static_cast<Offset>(KMajor ? line : at.k),
                           column = static_cast<Offset>(KMajor ? at.k : line);
                offsets_[slot] = (row * static_cast<Offset>(source.ld) + column) * element_bytes;
            }
        }

        CK_DEVICE const std::byte* base() const { return base_; }
        CK_DEVICE Offset offset(int slot) const { return offsets_[slot]; }

        CK_DEVICE bool first_step_is_full() const { return first_depth_ == Depth; }
        /// If not, the vector counts as zeros and must not be read.
        template <bool FirstStep>
        CK_DEVICE bool has_data(int slot) const {
            return !FirstStep || Map::at(own_, slot).k < first_depth_;
        }

        template <bool FirstStep>
        CK_DEVICE void advance() {
            // This also keeps an unrolled loop from holding a base for each of its steps.
            base_ = gpu::uniform(base_ + (FirstStep ? first_depth_ : Depth) * k_bytes_);
        }

    private:
        const std::byte* base_;
        std::int64_t k_bytes_;
        int first_depth_;
        TileOffset own_;
        Offset offsets_[Map::slots];
    };
};

}  // namespace ck::detail::tiled
