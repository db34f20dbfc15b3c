// The products that the Hopper kernel works on, and a block's tiles of them.
#pragma once

#include "ck/kernel/gemm/hopper/operand.hpp"
#include "ck/kernel/gemm/spec.hpp"
#include "ck/kernel/schedule/tile_order.hpp"
#include "ck/kernel/schedule/work_split.hpp"

namespace ck::detail::hopper {

/// The first element of a tile, or of a part of one.
struct TileOrigin {
    int entry, row, column;
};

struct GemmGroup {
    CUtensorMap a, b, out;
    OutputRef output;
    TileOrder order;  // of cluster tiles
    int first_tile;
    int m, n;
    int steps;         // along K
    int loaded_bytes;  // by one step; fewer than a stage holds if the box of A is cut to its rows
    bool a_is_batched, b_is_batched, out_has_map, ds_are_paired;
};

/// A block's part of a segment. Its tile may lie outside the output: TMA then loads zeros, and the block still serves
/// its neighbours.
struct Work {
    const GemmGroup* group;
    TileOrigin origin;
    int steps, loaded_bytes;
    int rows, columns;  // from the origin to the edge of the output
    int a_entry, b_entry;
};

/// The tiles of an instance, and a block's place in its cluster.
template <class Spec>
struct Tiles {
    /// Operands of another type, and those that wgmma cannot read as they lie, are repacked first.
    static constexpr DataType type =
        size_of(Spec::A::compute) >= size_of(Spec::B::compute) ? Spec::A::compute : Spec::B::compute;
    static constexpr bool a_k_major = Spec::a_k_major || size_of(type) != 2;
    static constexpr bool b_k_major = Spec::b_k_major || size_of(type) != 2;

    static constexpr Shape shape{Spec::config, type, Spec::Output::Out::type, a_k_major};
    static constexpr int tile_m = shape.config.tile.m, tile_n = shape.config.tile.n;
    static constexpr int cluster_m = shape.config.cluster.m, cluster_n = shape.config.cluster.n;
    static constexpr int cluster_size = cluster_m * cluster_n;

    /// Of one warp.
    using Sums = typename Spec::Sum[shape.row_steps][tile_n / 2];

    using ATile = OperandTile<tile_m, shape.element_bytes, a_k_major, cluster_n>;
    using BTile = OperandTile<tile_n, shape.element_bytes, b_k_major, cluster_m, (shape.config.taps > shape.passes)>;

    static CK_DEVICE int cluster_row() { return cluster_m == 1 ? 0 : rank_in_cluster() % cluster_m; }
    static CK_DEVICE int cluster_column() { return cluster_n == 1 ? 0 : rank_in_cluster() / cluster_m; }

    static CK_DEVICE typename ATile::Source a_source(int first_line, int entry) {
        constexpr int first_row = ((1 << cluster_size) - 1) / ((1 << cluster_m) - 1);
        return {first_line, entry, cluster_column(), static_cast<std::uint16_t>(first_row << cluster_row())};
    }
    static CK_DEVICE typename BTile::Source b_source(int first_line, int entry) {
        constexpr int first_column = (1 << cluster_m) - 1;
        return {first_line, entry, cluster_row(),
                static_cast<std::uint16_t>(first_column << cluster_column() * cluster_m)};
    }
};

}  // namespace ck::detail::hopper
