// The tiles of the swapped GEMM, and what its kernel receives.
#pragma once

#include "ck/kernel/gemm/hopper/tiles.hpp"

namespace ck::detail::swapped {

struct Config {
    /// Of the output: a multiple of 16 rows, and of 64 columns.
    Extent tile;
};

/// The product B'A', as the Hopper kernel's main loop sees it.
template <class Spec>
struct Transposed {
    using A = typename Spec::B;
    using B = typename Spec::A;
    using Sum = typename Spec::Sum;
    using Output = typename Spec::Output;
    static constexpr bool a_k_major = Spec::b_k_major, b_k_major = Spec::a_k_major;
    static constexpr hopper::Config config{.tile = {Spec::config.tile.n, Spec::config.tile.m}};
};

/// Shared memory holds the barriers and then the stages. After the main loop, the tile's sums take their place.
inline constexpr int barrier_bytes = 1024, max_stages = 16;
constexpr int stages_of(int stage_bytes) {
    return smaller(max_stages, (hopper::max_shared_bytes(1) - barrier_bytes) / stage_bytes);
}

/// Of the output, by one thread.
inline constexpr int stored_width = 4;

/// In floats. The padding puts the rows that a warp writes at once in different banks.
constexpr int sum_pitch(Extent tile) { return tile.n + 4; }

/// The rows or the columns of the output, cut into tiles.
struct Cut {
    int length;
    int side;        // at most the instance's. The lines of a stage past it hold other data, whose sums are dropped
    int last_start;  // a tile at the edge is moved back to here, since TMA is slow to fill in zeros

    CK_DEVICE int start_of(int tile) const { return smaller(tile * side, last_start); }
    CK_DEVICE int end_of(int tile) const { return smaller((tile + 1) * side, length); }
};

/// The grid's x counts the tiles down M, y those along N, and z the slices of K and then the batch.
struct Params {
    CUtensorMap a, b;
    Cut rows, columns;
    /// A cluster has this many tiles, which share their operands, and all their slices.
    Extent neighbours;
    int slices;
    int first_row_of_ranks;  // as a mask
    int slice_steps, longer_slices;
    int loaded_bytes;
    int finished_rows;  // of a tile, by each slice's block
    bool a_is_batched, b_is_batched;
    OutputRef output;
};

}  // namespace ck::detail::swapped
