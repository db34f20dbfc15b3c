// Where the elements of a tile lie. Shared memory has a table for each side of a tile, so a thread finds an element
// with one addition and tests it with one AND, however many axes there are.
#pragma once

#include "ck/kernel/conv/counting.hpp"
#include "ck/kernel/conv/gather/params.hpp"

namespace ck::detail::gather {

/// An element's offset in its group is the sum of those of its two places. It exists if they have no bit in common.
/// A tap has its own bit for each axis, and a cell has those of the taps that fall into the padding.
struct alignas(8) Place {
    std::uint32_t offset;  // it wraps round in the padding
    std::uint32_t bits;
};

enum class Side : std::uint8_t { first, second };

/// Each side always has a bit of its own, and past its end the other's too.
CK_DEVICE std::uint32_t bits_of_side(Side side, bool exists) {
    return (!exists ? 3U : side == Side::first ? 1U : 2U) << max_edge_bits;
}

CK_DEVICE std::uint32_t short_offset(const ImageStrides& strides, const TensorIndex& element) {
    const auto part = [](int index, std::int64_t stride) { return std::uint32_t(index) * std::uint32_t(stride); };
    return part(element.image, strides.n) + part(element.at.d, strides.spatial[0]) +
           part(element.at.h, strides.spatial[1]) + part(element.at.w, strides.spatial[2]) +
           part(element.channel, strides.c);
}

CK_DEVICE std::uint32_t bit_of_tap(const EdgeBits& edge, int tap) {
    return (1U << ((edge.shift + tap) & 31)) & edge.mask;
}

CK_DEVICE std::uint32_t bits_of_cell(const EdgeBits& edge, int corner, int length) {
    if (edge.mask == 0) return 0;
    const auto taps_before = [&](int limit) {
        const int distance = larger(limit - corner, 0) + edge.tap_step.divisor() - 1;
        return (1U << smaller(edge.tap_step.divide(distance).quotient, max_edge_bits)) - 1;
    };
    return (taps_before(0) | ~taps_before(length)) << edge.shift & edge.mask;
}

/// The place of `number`, on a side that ends at `end`.
template <Operator Op, Counting What>
CK_DEVICE Place place_of(const Params& params, const ConvEntry& entry, const ImageStrides& strides, Side side,
                         int number, int end) {
    const ConvWalk& walk = params.walk;
    const EdgeBits(&edges)[3] = params.edges;
    std::uint32_t bits = bits_of_side(side, number < end);
    number = number < end ? number : 0;
    const TensorIndex element = counted<Op, What>(walk, entry, number);
    if constexpr (What == Counting::source_cells) {
        bits |= bits_of_cell(edges[0], element.at.d, walk.d.source_length) |
                bits_of_cell(edges[1], element.at.h, walk.h.source_length) |
                bits_of_cell(edges[2], element.at.w, walk.w.source_length);
    } else if constexpr (What == Counting::source_taps) {
        const Spatial tap = walk.tap(entry, number).at;
        bits |= bit_of_tap(edges[0], tap.d) | bit_of_tap(edges[1], tap.h) | bit_of_tap(edges[2], tap.w);
    }
    return {short_offset(strides, element), bits};
}

/// A tile in shared memory, as lines of `Length` elements. Without padding it is swizzled.
template <class Element, int LineCount, int Length, int Padding>
struct SharedTile {
    static constexpr int lines = LineCount, length = Length, element_bytes = sizeof(Element);
    static constexpr int pitch = Length * element_bytes + Padding, bytes = lines * pitch;
    static_assert(Padding > 0 || pitch == 64 || pitch == 128, "tile: K must fill 64 or 128 bytes");

    static CK_DEVICE int at(int line, int byte) {
        return line * pitch + (Padding > 0 ? byte : byte ^ (line * pitch >> 3 & (pitch - 16)));
    }
};

/// One vector between a tensor and a tile.
struct Move {
    int in_tile;
    std::uint32_t in_tensor;
    bool exists;
};

/// Calls act(array of Moves) until the thread has had all its vectors. `along` are the places within a line.
template <class Tile, int Threads, int Bytes, class Act>
CK_DEVICE void for_own_vectors(const Place* lines, const Place* along, Act act) {
    constexpr int width = Bytes / Tile::element_bytes, across = Tile::length / width, step = Threads / across;
    constexpr int count = larger(Tile::lines / step, 1), at_once = smaller(count, Bytes == 2 ? 16 : 8);
    static_assert(step > 0, "tile: a side must not be longer than the block has threads");
    const auto thread = static_cast<unsigned>(gpu::thread_index());
    const int first = thread / across, column = thread % across;
    if (step > Tile::lines && first >= Tile::lines) return;
    const Place own = along[column * width];
    CK_NO_UNROLL
    for (int done = 0; done < count * step; done += at_once * step) {
        Move moves[at_once];
        CK_UNROLL
        for (int i = 0; i < at_once; ++i) {
            const Place line = lines[first + done + i * step];
            // The swizzle repeats every 8 lines.
            moves[i] = {Tile::at(first + i * step % 8, column * Bytes) + (done + i * step / 8 * 8) * Tile::pitch,
                        own.offset + line.offset, (own.bits & line.bits) == 0};
        }
        act(moves);
    }
}

}  // namespace ck::detail::gather
