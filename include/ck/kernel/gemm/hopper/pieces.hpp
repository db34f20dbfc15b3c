// How a warp's part of a tile is cut up for the epilogue. Each warp works alone, so no barrier is needed between warps.
#pragma once

#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/gemm/hopper/tiles.hpp"

namespace ck::detail::hopper {

/// Where a product goes.
struct Destination {
    const CUtensorMap* map;  // null if TMA cannot address the output
    OutputRef output;
    const OutputRef* stored;  // the same where it lies, which takes no registers and can be indexed at run time
    int m, n;
    bool ds_are_paired;  // N is even and the row-major Ds are aligned for two elements
};

/// A piece is 16 rows that are stored at once, and a fragment is the part of one that is finished at once. In either, a
/// lane's pair number i is in row lane / 4 + 8 (i % 2), from column 8 (i / 2) + 2 (lane % 4).
template <class Spec>
struct Pieces {
    using Out = typename Spec::Output::Out;
    using Sums = typename Tiles<Spec>::Sums;
    static constexpr Shape shape = Tiles<Spec>::shape;
    static constexpr int columns = shape.piece_columns, row_bytes = shape.piece_row_bytes, bytes = shape.piece_bytes;
    static constexpr int across = Tiles<Spec>::tile_n / columns, count = shape.row_steps * across;
    static constexpr int pair_count = columns / 4;
    static_assert(row_bytes >= 32, "tile: N must be a multiple of 32 for an 8-bit output");

    template <int Count = pair_count>
    using Results = Packs<typename Out::Element, 2, Count>;

    /// A piece can also be held as 16-byte vectors, with neighbouring lanes along a row.
    static constexpr int lanes_across = row_bytes / 16, rows_at_once = warp_size / lanes_across;
    static constexpr int vector_count = warp_rows / rows_at_once, vector_length = columns / lanes_across;
    using Vectors = Packs<typename Out::Element, vector_length, vector_count>;

    /// Pairs would take the cache eight times as long, since each load of those touches eight lines.
    static CK_DEVICE Vectors load_vectors(const MatrixRef& d, TileOrigin at, Extent size) {
        const int lane = fresh_lane_index();
        const int column = smaller(at.column + lane % lanes_across * vector_length, size.n - vector_length);
        const auto* const first =
            gpu::as_global(static_cast<const typename Out::Element*>(d.data) + at.entry * d.batch_stride + column);
        Vectors vectors;
        CK_UNROLL
        for (int i = 0; i < vector_count; ++i) {
            const int row = smaller(at.row + lane / lanes_across + i * rows_at_once, size.m - 1);
            vectors.items[i] = vectors.items[i].load(first + row * d.ld);
        }
        return vectors;
    }

    static CK_DEVICE TileOrigin origin_of(int piece, TileOrigin tile) {
        return {tile.entry, tile.row + piece / across * wgmma_rows, tile.column + piece % across * columns};
    }

    static CK_DEVICE const typename Spec::Sum* sums_of(const Sums& sums, int piece) {
        return sums[piece / across] + piece % across * 2 * pair_count;
    }
};

/// Calls act(number) with a constant, since registers cannot be indexed at run time.
template <int Count, int First = 0, class Act>
CK_DEVICE void with_constant(int number, Act act) {
    if constexpr (Count == 1) {
        act(First);
        gpu::keep_apart<First>();
    } else if (number < First + Count / 2) {
        with_constant<Count / 2, First>(number, act);
    } else {
        with_constant<Count - Count / 2, First + Count / 2>(number, act);
    }
}

/// A lane's pairs of a D, from `at` on. Places past the edge read the last row or column, since their results are never
/// written.
template <class Element, int Count>
CK_DEVICE Packs<Element, 2, Count> load_pairs(const MatrixRef& d, bool is_row_major, bool is_paired, TileOrigin at,
                                              Extent size) {
    using Pair = Pack<Element, 2>;
    const Element* const matrix = gpu::as_global(static_cast<const Element*>(d.data) + at.entry * d.batch_stride);
    const int lane = fresh_lane_index();
    const auto column = [&](int pair) { return at.column + pair / 2 * 8 + lane % 4 * 2; };
    const Element* rows[2];
    CK_UNROLL
    for (int i = 0; i < 2; ++i)
        rows[i] = matrix + smaller(at.row + lane / 4 + i * 8, size.m - 1) * (is_row_major ? d.ld : 1);
    Packs<Element, 2, Count> pairs;
    if (is_row_major && is_paired) {
        CK_UNROLL
        for (int i = 0; i < Count; ++i) pairs.items[i] = Pair::load(rows[i % 2] + smaller(column(i), size.n - 2));
    } else {
        const std::int64_t step = is_row_major ? 1 : d.ld;
        CK_UNROLL
        for (int i = 0; i < Count; ++i)
            pairs.items[i] =
                Pair::of([&](int half) { return rows[i % 2][smaller(column(i) + half, size.n - 1) * step]; });
    }
    return pairs;
}

}  // namespace ck::detail::hopper
