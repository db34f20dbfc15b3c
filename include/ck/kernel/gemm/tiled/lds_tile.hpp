// Where one operand's tile lies in LDS, and which thread brings which part of it.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail::tiled {

/// An element of a tile. A line is a row of A or a column of B.
struct TileOffset {
    int line, k;
    CK_HOST_DEVICE constexpr TileOffset operator+(TileOffset other) const { return {line + other.line, k + other.k}; }
};

/// Rows are padded to an odd multiple of `RunBytes`, the bytes of one row that neighbouring lanes read together, so
/// that the rows read at one time fall into different banks.
///
/// CDNA's direct loads write 256 contiguous bytes, which leaves no room for padding after each row. There `Bundle`
/// rows that are eight apart share such a stretch, and so eight neighbours still lie in eight padded stretches.
template <class Type, int Lines, int Depth, bool KMajor, int RunBytes, int Bundle>
struct LdsTile {
    using Element = Type;
    static constexpr bool k_major = KMajor;
    static constexpr int row_bytes = (KMajor ? Depth : Lines) * sizeof(Element);
    static constexpr int pitch = (ceil_div(Bundle * row_bytes, RunBytes) | 1) * RunBytes;
    static constexpr int bytes = (KMajor ? Lines : Depth) / Bundle * pitch;

    /// In bytes. The offset of a sum of positions whose bits do not overlap is the sum of their offsets.
    static CK_HOST_DEVICE constexpr int offset(TileOffset at) {
        const int row = KMajor ? at.line : at.k, column = KMajor ? at.k : at.line;
        const int start =
            Bundle == 1 ? row * pitch : (row % 8 + row / (8 * Bundle) * 8) * pitch + row / 8 % Bundle * row_bytes;
        return start + column * int{sizeof(Element)};
    }

    /// The row that comes `place`-th in memory.
    static CK_HOST_DEVICE constexpr int row_at(int place) {
        return Bundle == 1 ? place : place % Bundle * 8 + place / Bundle % 8 + place / (8 * Bundle) * 8 * Bundle;
    }
};

/// Deals the vectors of a tile out to the threads of a block. A thread's vector number `slot` is at
/// of_thread(thread) + of_slot(slot).
///
/// If global memory and LDS run along different axes, each thread takes `stack` vectors from consecutive rows of
/// global memory, and writes their columns to LDS. Neighbouring lanes then go down a few stacks before they go across,
/// which spreads their writes over the banks while their reads still fill whole sectors.
template <class Lds, int Lines, int Depth, bool SourceKMajor, int SourceBytes, int Width, int Threads, bool Direct>
struct CopyMap {
    static constexpr bool transposes = SourceKMajor != Lds::k_major;
    static constexpr int width = Width;
    static constexpr int rows = SourceKMajor ? Lines : Depth;
    static constexpr int across = (SourceKMajor ? Depth : Lines) / Width;
    static constexpr int slots = rows * across / Threads;
    static constexpr int stack =
        transposes && !Direct ? smaller(smaller(slots, rows), 16 / int{sizeof(typename Lds::Element)}) : 1;
    static constexpr int lanes_across = smaller(across, smaller((Direct ? 32 : 64) / (Width * SourceBytes), 32));
    static constexpr int lanes_down = transposes ? smaller(rows / stack, 32 / lanes_across) : 1;

    static_assert(slots >= 1, "vectors: the tile has fewer vectors than the block has threads");

    static CK_DEVICE TileOffset of_thread(int thread) { return of_cell(thread, 0); }
    static CK_DEVICE TileOffset of_slot(int slot) { return of_cell(slot / stack * Threads, slot % stack); }

private:
    static CK_DEVICE TileOffset of_cell(int cell, int in_stack) {
        const int column = cell / lanes_down % across * Width;
        const int row = Lds::row_at((cell / (lanes_down * across) * lanes_down + cell % lanes_down) * stack + in_stack);
        return SourceKMajor ? TileOffset{row, column} : TileOffset{column, row};
    }
};

}  // namespace ck::detail::tiled
