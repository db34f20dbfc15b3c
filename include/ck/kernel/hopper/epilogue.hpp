// From a warp's sums to the output: Ds, functor, rounding, a swizzled buffer in shared memory, TMA store.
#pragma once

#include "ck/kernel/gpu/output.hpp"
#include "ck/kernel/hopper/config.hpp"

namespace ck::detail::hopper {

/// The first element of a tile, or of a part of one.
struct TileOrigin {
    int entry, row, column;
};

/// Where a product goes.
struct Destination {
    const CUtensorMap* map;  // null if TMA cannot address the output
    OutputRef output;
    int m, n;
    bool ds_are_paired;  // N is even and the row-major Ds are aligned for two elements
};

/// Each warp works alone, so the epilogue needs no barrier between warps. In a piece, a lane's pair number i is in row
/// lane / 4 + 8 (i % 2), from column 8 (i / 2) + 2 (lane % 4).
template <class Output, class Kernel>
class TileWriter {
    static constexpr int columns = Kernel::shape.config.tile.n;
    static constexpr int row_steps = Kernel::shape.row_steps;
    static constexpr int piece_row_bytes = Kernel::shape.piece_row_bytes;
    static constexpr int piece_columns = Kernel::shape.piece_columns;
    static constexpr int piece_bytes = Kernel::shape.piece_bytes;
    static constexpr int pieces_across = columns / piece_columns;
    static constexpr int piece_count = row_steps * pieces_across;
    static constexpr int pair_count = piece_columns / 4;
    static_assert(piece_row_bytes >= 32, "tile: N must be a multiple of 32 for an 8-bit output");

    using Sum = typename Output::Sum;
    using OutElement = typename Output::Out::Element;
    template <class Element>
    using Pairs = Packs<Element, 2, pair_count>;

public:
    using Sums = Sum[row_steps][columns / 2];

    explicit CK_DEVICE TileWriter(SharedAddress buffers) : buffers_(buffers) {}

    /// Writes the tile now. `origin` is that of the warp's first row.
    CK_DEVICE void write(const Sums& sums, const Destination& to, TileOrigin origin) {
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            const TileOrigin at = origin_of(piece, origin);
            if (at.row >= to.m || at.column >= to.n) continue;
            const Pairs<OutElement> pairs = finish_piece(sums, piece, to, at, typename Output::DIndices{});
            wait_for_buffer();
            fill_buffer(pairs);
            if (to.map == nullptr) copy_buffer_out(to, at);
            send_buffer(to.map, at);
        }
    }

    /// Finishes the tile into registers of its own, which frees the sums for the next main loop.
    CK_DEVICE void hold(const Sums& sums, const Destination& to, TileOrigin origin) {
        flush();
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            held_[piece] = finish_piece(sums, piece, to, origin_of(piece, origin), typename Output::DIndices{});
        }
        held_map_ = to.map;
        held_origin_ = origin;
        next_piece_ = 0;
    }

    /// Writes one piece of the held tile, if any is left.
    CK_DEVICE void write_held_piece() {
        if (next_piece_ == piece_count) return;
        wait_for_buffer();
        fill_from_held(std::make_integer_sequence<int, piece_count>{});
        send_buffer(held_map_, origin_of(next_piece_++, held_origin_));
    }

    /// Writes the sums as they are, into rows that are `pitch` apart. `rows` counts those that the output has.
    static CK_DEVICE void write_unfinished(const Sums& sums, Sum* first_row, int pitch, int rows) {
        CK_UNROLL
        for (int half = 0; half < 2 * row_steps; ++half) {
            const int row = half / 2 * wgmma_rows + half % 2 * 8 + lane_index() / 4;
            if (row >= rows) continue;
            CK_UNROLL
            for (int i = 0; i < columns / 8; ++i) {
                const Sum* pair = sums[half / 2] + 4 * i + 2 * (half % 2);
                Pack<Sum, 2>{{pair[0], pair[1]}}.store(first_row + row * pitch + 8 * i + lane_index() % 4 * 2);
            }
        }
    }

    /// Shared memory must outlive the stores that read it.
    CK_DEVICE void finish() {
        if constexpr (Kernel::deferred) flush();
        if (elect_one()) wait_for_stores<0>();
    }

private:
    /// Registers cannot be indexed at run time.
    template <int... Piece>
    CK_DEVICE void fill_from_held(std::integer_sequence<int, Piece...>) const {
        ((Piece == next_piece_ ? (fill_buffer(held_[Piece]), gpu::keep_apart<Piece>()) : void()), ...);
    }

    CK_DEVICE void flush() {
        CK_NO_UNROLL
        while (next_piece_ < piece_count) write_held_piece();
    }

    static CK_DEVICE TileOrigin origin_of(int piece, TileOrigin tile) {
        return {tile.entry, tile.row + piece / pieces_across * wgmma_rows,
                tile.column + piece % pieces_across * piece_columns};
    }

    /// Places past the edge read the last row or column, since their results are never written.
    template <class D>
    static CK_DEVICE Pairs<typename D::Element> load_d(const MatrixRef& d, const Destination& to, TileOrigin at) {
        using Pair = Pack<typename D::Element, 2>;
        const auto* const matrix = gpu::as_global(d.at<D>(at.entry, 0, 0));
        const auto row = [&](int pair) { return smaller(at.row + lane_index() / 4 + pair % 2 * 8, to.m - 1); };
        const auto column = [&](int pair) { return at.column + pair / 2 * 8 + lane_index() % 4 * 2; };
        Pairs<typename D::Element> pairs;
        if (d.ld == 0 && (to.ds_are_paired || !D::row_major)) {
            CK_UNROLL
            for (int i = 0; i < pair_count; ++i) {
                pairs.items[i] = D::row_major ? Pair::load(matrix + smaller(column(i), to.n - 2))
                                              : Pair::of([&](int) { return matrix[row(i)]; });
            }
        } else if (D::row_major && to.ds_are_paired) {
            CK_UNROLL
            for (int i = 0; i < pair_count; ++i)
                pairs.items[i] = Pair::load(matrix + row(i) * d.ld + smaller(column(i), to.n - 2));
        } else {
            CK_UNROLL
            for (int i = 0; i < pair_count; ++i) {
                pairs.items[i] = Pair::of([&](int half) {
                    const int j = smaller(column(i) + half, to.n - 1);
                    return matrix[D::row_major ? row(i) * d.ld + j : j * d.ld + row(i)];
                });
            }
        }
        return pairs;
    }

    template <std::size_t... D>
    static CK_DEVICE Pairs<OutElement> finish_piece(const Sums& sums, int piece, const Destination& to,
                                                    [[maybe_unused]] TileOrigin at, std::index_sequence<D...>) {
        return finish_pairs(sums[piece / pieces_across] + piece % pieces_across * 2 * pair_count,
                            to.output.epilogue.as<typename Output::Epilogue>(),
                            load_d<typename Output::template D<D>>(to.output.ds[D], to, at)...);
    }

    template <class... DPairs>
    static CK_DEVICE Pairs<OutElement> finish_pairs(const Sum* sums, const typename Output::Epilogue& epilogue,
                                                    const DPairs&... ds) {
        Pairs<OutElement> results;
        CK_UNROLL
        for (int i = 0; i < pair_count; ++i) {
            results.items[i] =
                gpu::finish<Output>(epilogue, Pack<Sum, 2>{{sums[2 * i], sums[2 * i + 1]}}, ds.items[i]...);
        }
        return results;
    }

    /// The swizzle is as wide as a row of the buffer.
    static CK_DEVICE int swizzled(int row, int byte) {
        const int plain = row * piece_row_bytes + byte;
        return plain ^ ((plain >> 3) & (piece_row_bytes - 16));
    }

    CK_DEVICE SharedAddress buffer() const { return buffers_ + buffer_offset_; }

    CK_DEVICE void wait_for_buffer() const {
        if (elect_one()) wait_for_stores<1>();
        __syncwarp();
    }

    CK_DEVICE void fill_buffer(const Pairs<OutElement>& pairs) const {
        if constexpr (sizeof(OutElement) == 2) {
            const int first = swizzled(lane_index() % warp_rows, lane_index() / warp_rows * 16);
            CK_UNROLL
            for (int i = 0; i < pair_count; i += 4) store_matrices(buffer() + (first ^ (8 * i)), pairs.items + i);
        } else {
            CK_UNROLL
            for (int i = 0; i < pair_count; ++i) {
                const int byte = (i / 2 * 8 + lane_index() % 4 * 2) * sizeof(OutElement);
                pairs.items[i].store(__cvta_shared_to_generic(buffer() + swizzled(lane_index() / 4 + i % 2 * 8, byte)));
            }
        }
    }

    /// For an output whose rows are not aligned. Neighbouring lanes write neighbouring elements.
    CK_DEVICE void copy_buffer_out(const Destination& to, TileOrigin at) const {
        constexpr int lanes_across = smaller(piece_columns, warp_size), rows_at_once = warp_size / lanes_across;
        const int own_row = lane_index() / lanes_across, own_column = lane_index() % lanes_across;
        OutElement* target =
            gpu::as_global(to.output.at<typename Output::Out>(at.entry, at.row + own_row, at.column + own_column));
        __syncwarp();
#pragma unroll 4
        for (int row = own_row; row < own_row + warp_rows;
             row += rows_at_once, target += rows_at_once * to.output.out.ld) {
            CK_UNROLL
            for (int column = 0; column < piece_columns; column += lanes_across) {
                const SharedAddress source = buffer() + swizzled(row, (own_column + column) * sizeof(OutElement));
                const OutElement value = *static_cast<const OutElement*>(__cvta_shared_to_generic(source));
                if (at.row + row < to.m && at.column + own_column + column < to.n) target[column] = value;
            }
        }
    }

    /// Closes a group even if there is no map, so that counting groups tells which buffer is free.
    CK_DEVICE void send_buffer(const CUtensorMap* map, TileOrigin at) {
        if (map != nullptr) publish_shared_writes();
        __syncwarp();
        if (elect_one()) {
            if (map != nullptr) tma_store(*map, {at.column, at.row, at.entry}, buffer());
            close_store_group();
        }
        buffer_offset_ ^= piece_bytes;
    }

    SharedAddress buffers_;
    int buffer_offset_ = 0;
    const CUtensorMap* held_map_ = nullptr;
    TileOrigin held_origin_{};
    int next_piece_ = piece_count;
    Pairs<OutElement> held_[piece_count];
};

}  // namespace ck::detail::hopper
