// Where one operand's tile lies in LDS, and which thread brings which part of it.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail::tiled {

/// An element of a tile. A line is a row of A or a column of B.
struct TileOffset {
    int line, k;
    CK_HOST_DEVICE constexpr TileOffset operator+(TileOffset other) const { return {line + other.line, k + other.k}; }
};

// Two layouts keep the rows that are read at one time in different banks. In both, `offset` is in bytes, and
// moved(offset(at), by) is offset(at + by) if the bits of `at` and `by` do not overlap.

/// Rows are padded to an odd multiple of `RunBytes`, the bytes of one row that neighbouring lanes read together.
template <class Type, int Lines, int Depth, bool KMajor, int RunBytes>
struct PaddedTile {
    using Element = Type;
    static constexpr bool k_major = KMajor;
    static constexpr int pitch = (ceil_div((KMajor ? Depth : Lines) * int{sizeof(Element)}, RunBytes) | 1) * RunBytes;
    static constexpr int bytes = (KMajor ? Lines : Depth) * pitch;

    static CK_HOST_DEVICE constexpr int offset(TileOffset at) {
        return (KMajor ? at.line : at.k) * pitch + (KMajor ? at.k : at.line) * int{sizeof(Element)};
    }
    static CK_HOST_DEVICE constexpr int moved(int from, TileOffset by) { return from + offset(by); }

    /// The offset of a place in the order of memory, and the element that lies there.
    static CK_HOST_DEVICE constexpr int offset_in_order(TileOffset place) { return offset(place); }
    static CK_HOST_DEVICE constexpr TileOffset element_in(TileOffset place) { return place; }
};

/// Each line has its 16-byte pieces in an order of its own, and no padding. It suits lanes that read one piece each.
template <class Type, int Lines, int Depth>
struct SwizzledTile {
    using Element = Type;
    static constexpr bool k_major = true;
    static constexpr int pitch = Depth * sizeof(Element), bytes = Lines * pitch;

    static CK_HOST_DEVICE constexpr int offset(TileOffset at) { return offset_in_order(element_in(at)); }
    static CK_HOST_DEVICE constexpr int moved(int from, TileOffset by) {
        return (from ^ element_in(by).k * int{sizeof(Element)}) + by.line * pitch;
    }

    static CK_HOST_DEVICE constexpr int offset_in_order(TileOffset place) {
        return place.line * pitch + place.k * int{sizeof(Element)};
    }

    /// Each of the line's four lowest bits flips some bits of the piece's number. These flips suit lines of 64 bytes or
    /// more for all the sets of lanes that are served together: eight neighbours, gfx942's (such as 0-3 with 20-23),
    /// and gfx950's sixteen on twice the banks. Lines of two pieces have only one bit to flip.
    static CK_HOST_DEVICE constexpr TileOffset element_in(TileOffset place) {
        const int line = place.line, pieces = larger(pitch / 16, 1);
        const int flips = pieces == 2 ? line >> 2 : ((line & 1) * 4 | (line >> 1 & 3)) ^ (line >> 3 & 1) * 15;
        return {line, place.k ^ (flips & (pieces - 1)) * (16 / int{sizeof(Element)})};
    }
};

/// Deals the vectors of a tile out to the threads of a block. A thread's vector number `slot` is at
/// of_thread(thread) + of_slot(slot). A direct copy writes in the order of memory, so there that sum is the place.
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
    /// To refill a tile: the writes and the loads of each stack, and then one move on to the next step.
    static constexpr int stack_writes = transposes ? Width : 1, moves = slots / stack * (stack_writes + stack) + 1;
    static constexpr bool slots_share_k = SourceKMajor && Threads % (lanes_down * across) == 0;

    static_assert(slots >= 1, "vectors: the tile has fewer vectors than the block has threads");

    static CK_DEVICE TileOffset of_thread(int thread) { return of_cell(thread, 0); }
    static CK_DEVICE TileOffset of_slot(int slot) { return of_cell(slot / stack * Threads, slot % stack); }

    /// The element that is read from the source.
    static CK_DEVICE TileOffset at(TileOffset own, int slot) {
        return Direct ? Lds::element_in(own + of_slot(slot)) : own + of_slot(slot);
    }

    /// Where the thread's first vector goes, and from that any other.
    static CK_DEVICE int offset(TileOffset own) { return Direct ? Lds::offset_in_order(own) : Lds::offset(own); }
    static CK_DEVICE int moved(int first, TileOffset by) {
        return Direct ? first + Lds::offset_in_order(by) : Lds::moved(first, by);
    }

private:
    static CK_DEVICE TileOffset of_cell(int cell, int in_stack) {
        const int column = cell / lanes_down % across * Width;
        const int row = (cell / (lanes_down * across) * lanes_down + cell % lanes_down) * stack + in_stack;
        return SourceKMajor ? TileOffset{row, column} : TileOffset{column, row};
    }
};

}  // namespace ck::detail::tiled
