// From a warp's sums to the output: functor, rounding, a swizzled buffer in shared memory, TMA store.
#pragma once

#include "ck/kernel/gemm_spec.hpp"
#include "ck/kernel/hopper/config.hpp"

namespace ck::detail::hopper {

/// The first element of a tile.
struct TileOrigin {
    int entry, row, column;
};

/// Each warp works alone, so the epilogue needs no barrier between warps.
template <class Spec, class Kernel>
class TileWriter {
    static constexpr int columns = Kernel::shape.config.tile.n;
    static constexpr int row_steps = Kernel::shape.row_steps;
    static constexpr int piece_row_bytes = Kernel::shape.piece_row_bytes;
    static constexpr int piece_columns = Kernel::shape.piece_columns;
    static constexpr int piece_bytes = Kernel::shape.piece_bytes;
    static constexpr int pieces_across = columns / piece_columns;
    static constexpr int piece_count = row_steps * pieces_across;
    static constexpr int words_per_piece = piece_bytes / 4 / warp_size;

public:
    using Sums = float[row_steps][columns / 2];

    CK_DEVICE TileWriter(const CUtensorMap& map, SharedAddress buffers) : map_(map), buffers_(buffers) {}

    /// Writes the tile now. `origin` is that of the warp's first row.
    CK_DEVICE void write(const Sums& sums, TileOrigin origin) {
        origin_ = origin;
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            std::uint32_t words[words_per_piece];
            round_piece(sums, piece, words);
            wait_for_buffer();
            fill_buffer(words);
            send_buffer(piece);
        }
    }

    /// Rounds the tile into registers of its own, which frees the sums for the next main loop.
    CK_DEVICE void hold(const Sums& sums, TileOrigin origin) {
        flush();
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) round_piece(sums, piece, held_[piece]);
        origin_ = origin;
        next_piece_ = 0;
    }

    /// Writes one piece of the held tile, if any is left.
    CK_DEVICE void write_held_piece() {
        if (next_piece_ == piece_count) return;
        wait_for_buffer();
        // Registers cannot be indexed at run time.
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            if (piece == next_piece_) fill_buffer(held_[piece]);
        }
        send_buffer(next_piece_++);
    }

    /// Shared memory must outlive the stores that read it.
    CK_DEVICE void finish() {
        flush();
        if (elect_one()) wait_for_stores<0>();
    }

private:
    CK_DEVICE void flush() {
#pragma unroll 1
        while (next_piece_ < piece_count) write_held_piece();
    }

    static CK_DEVICE void round_piece(const Sums& sums, int piece, std::uint32_t (&words)[words_per_piece]) {
        const float* values = sums[piece / pieces_across] + piece % pieces_across * 2 * words_per_piece;
        CK_UNROLL
        for (int i = 0; i < words_per_piece; ++i) {
            words[i] = narrow_pair<Spec::Out::type>(values[2 * i], values[2 * i + 1]);
        }
    }

    CK_DEVICE SharedAddress buffer() const { return buffers_ + buffer_offset_; }

    CK_DEVICE void wait_for_buffer() const {
        if (elect_one()) wait_for_stores<1>();
        __syncwarp();
    }

    CK_DEVICE void fill_buffer(const std::uint32_t (&words)[words_per_piece]) const {
        const int first = lane_index() % warp_rows * piece_row_bytes + lane_index() / warp_rows * 16;
        const int swizzled = first ^ ((first >> 3) & (piece_row_bytes - 16));
        CK_UNROLL
        for (int i = 0; i < words_per_piece / 4; ++i) store_matrices(buffer() + (swizzled ^ (32 * i)), words + 4 * i);
    }

    CK_DEVICE void send_buffer(int piece) {
        publish_shared_writes();
        __syncwarp();
        const Coordinates at{origin_.column + piece % pieces_across * piece_columns,
                             origin_.row + piece / pieces_across * wgmma_rows, origin_.entry};
        if (elect_one()) tma_store(map_, at, buffer());
        buffer_offset_ ^= piece_bytes;
    }

    const CUtensorMap& map_;
    SharedAddress buffers_;
    int buffer_offset_ = 0;
    TileOrigin origin_{};
    int next_piece_ = piece_count;
    std::uint32_t held_[piece_count][words_per_piece];
};

}  // namespace ck::detail::hopper
