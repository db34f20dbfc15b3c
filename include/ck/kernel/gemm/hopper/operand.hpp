// One operand's part of a stage: how TMA fills it and how wgmma reads it. Both are here so that they cannot disagree.
#pragma once

#include "ck/kernel/arch/hopper/descriptor.hpp"
#include "ck/kernel/gemm/hopper/config.hpp"

namespace ck::detail::hopper {

/// The sides of a TMA box, in elements.
struct Box {
    int inner, outer;
};

/// `Lines` rows of A or columns of B, for one step along K, shared by `Sharers` blocks that each load a slice.
///
/// K-major, each line is one 128-byte swizzled row. Otherwise the tile is a sequence of slabs of 64 lines, in which
/// each value of K is one such row. With `Overlaps`, each slab starts one value of K after the one before.
///
/// The swizzle goes by the bits of the address, so wgmma may start to read at any row.
template <int Lines, int ElementBytes, bool KMajor, int Sharers, bool Overlaps = false>
struct OperandTile {
    static constexpr int depth = step_bytes / ElementBytes;
    static constexpr int slab_lines = 64;
    static constexpr int slab_bytes = slab_lines * step_bytes;
    static constexpr Box box = KMajor ? Box{depth, Lines / Sharers} : Box{slab_lines, depth / Sharers};
    static constexpr int slice_rows = box.outer;

    static_assert(KMajor || ElementBytes == 2, "wgmma reads only 16-bit operands that are not K-major");
    static_assert(KMajor || Lines % slab_lines == 0, "an operand that is not K-major needs a multiple of 64 lines");
    static_assert(box.outer % 8 == 0 && box.outer <= 256, "each block's slice must be whole swizzle atoms and one box");

    struct Source {
        int first_line, entry;
        int slice;                // this block's position among the sharers
        std::uint16_t receivers;  // their ranks, as a mask
    };

    static constexpr int boxes = KMajor ? 1 : Lines / slab_lines;

    static CK_DEVICE Coordinates coordinates(const Source& source, int step, int slab) {
        const int offset = source.slice * slice_rows;
        return KMajor ? Coordinates{step * depth, source.first_line + offset, source.entry}
                      : Coordinates{source.first_line + slab * slab_lines, step * depth + offset, source.entry};
    }

    static CK_DEVICE SharedAddress slice_of(SharedAddress tile, const Source& source, int slab) {
        return tile + slab * slab_bytes + source.slice * slice_rows * step_bytes;
    }

    static CK_DEVICE void load(SharedAddress tile, const CUtensorMap& map, const Source& source, int step,
                               Barrier done) {
        CK_UNROLL
        for (int slab = 0; slab < boxes; ++slab) {
            const SharedAddress to = slice_of(tile, source, slab);
            if constexpr (Sharers == 1) {
                tma_load(to, map, coordinates(source, step, slab), done);
            } else {
                tma_multicast(to, map, coordinates(source, step, slab), done, source.receivers);
            }
        }
    }

    static CK_DEVICE void prefetch(const CUtensorMap& map, const Source& source, int step) {
        CK_UNROLL
        for (int slab = 0; slab < boxes; ++slab) tma_prefetch(map, coordinates(source, step, slab));
    }

    /// Describes the lines from `offset` bytes into the tile on, at the `part`-th 32 bytes of K.
    static CK_DEVICE std::uint64_t descriptor(SharedAddress tile, int offset, int part) {
        constexpr int part_bytes = KMajor ? wgmma_depth_bytes : wgmma_depth_bytes / ElementBytes * step_bytes;
        return describe(tile, offset + part * part_bytes, KMajor ? 16 : Overlaps ? step_bytes : slab_bytes);
    }
};

}  // namespace ck::detail::hopper
