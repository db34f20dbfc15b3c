// The ways from a warp's results to the output. A store has put(piece, first pair, results), which gets every piece in
// order, whole or a fragment at a time.
#pragma once

#include "ck/kernel/gemm/hopper/pieces.hpp"

namespace ck::detail::hopper {

/// A warp's two swizzled buffers in shared memory, each for one piece.
template <class Spec>
class PieceBuffers {
    using Own = Pieces<Spec>;
    using Element = typename Own::Out::Element;

public:
    explicit CK_DEVICE PieceBuffers(SharedAddress buffers) : buffers_(buffers) {}

    /// Until TMA has read the present one. Only the elected lane has any stores, but a test would take longer.
    CK_DEVICE void wait() const {
        wait_for_stores<1>();
        __syncwarp();
    }

    template <int Count>
    CK_DEVICE void fill(int first_pair, const Packs<Element, 2, Count>& pairs) const {
        const bool is_cramped = Count < Own::pair_count || Own::shape.held_registers >= 64;
        const int lane = is_cramped ? fresh_lane_index() : lane_index();
        if constexpr (sizeof(Element) == 2) {
            const int first = swizzled(lane % warp_rows, lane / warp_rows * 16);
            CK_UNROLL
            for (int i = 0; i < Count; i += 4)
                store_matrices(present() + (first ^ (8 * (first_pair + i))), pairs.items + i);
        } else {
            CK_UNROLL
            for (int i = 0; i < Count; ++i) {
                const int byte = ((first_pair + i) / 2 * 8 + lane % 4 * 2) * sizeof(Element);
                pairs.items[i].store(place(lane / 4 + i % 2 * 8, byte));
            }
        }
    }

    /// A piece of 16-bit values, rearranged in the buffer that its results will take.
    CK_DEVICE auto as_pairs(const typename Own::Vectors& vectors) const {
        const int lane = fresh_lane_index();
        wait();
        CK_UNROLL
        for (int i = 0; i < Own::vector_count; ++i)
            vectors.items[i].store(
                place(lane / Own::lanes_across + i * Own::rows_at_once, lane % Own::lanes_across * 16));
        __syncwarp();
        typename Own::template Results<> pairs;
        CK_UNROLL
        for (int i = 0; i < Own::pair_count; i += 4) {
            std::uint32_t words[4];
            gpu::load_matrices(words, place(lane % warp_rows, lane / warp_rows * 16 + 8 * i));
            CK_UNROLL
            for (int j = 0; j < 4; ++j) pairs.items[i + j].words[0] = words[j];
        }
        return pairs;
    }

    /// TMA clips the piece to the output, even if nothing is left.
    CK_DEVICE void send(const CUtensorMap& map, TileOrigin at) {
        publish_shared_writes();
        __syncwarp();
        if (elect_one()) {
            tma_store(map, {at.column, at.row, at.entry}, present());
            close_store_group();
        }
        take_other();
    }

    CK_DEVICE void take_other() { offset_ ^= Own::bytes; }
    CK_DEVICE void* place(int row, int byte) const { return __cvta_shared_to_generic(present() + swizzled(row, byte)); }

private:
    /// The swizzle is as wide as a row of the buffer.
    static CK_DEVICE int swizzled(int row, int byte) {
        const int plain = row * Own::row_bytes + byte;
        return plain ^ ((plain >> 3) & (Own::row_bytes - 16));
    }

    CK_DEVICE SharedAddress present() const { return buffers_ + offset_; }

    SharedAddress buffers_;
    int offset_ = 0;
};

/// `origin` is that of the warp's first row.
template <class Spec>
struct TmaStore {
    using Own = Pieces<Spec>;
    PieceBuffers<Spec>& buffers;
    const CUtensorMap& map;
    TileOrigin origin;

    template <class Element, int Count>
    CK_DEVICE void put(int piece, int first_pair, const Packs<Element, 2, Count>& pairs) {
        if (first_pair == 0) buffers.wait();
        buffers.fill(first_pair, pairs);
        if (first_pair + Count == Own::pair_count) buffers.send(map, Own::origin_of(piece, origin));
    }
};

/// The same, or for an output whose rows are not aligned, neighbouring elements from neighbouring lanes.
template <class Spec>
struct MatrixStore {
    using Own = Pieces<Spec>;
    PieceBuffers<Spec>& buffers;
    const Destination& to;
    TileOrigin origin;

    template <class Element, int Count>
    CK_DEVICE void put(int piece, int first_pair, const Packs<Element, 2, Count>& pairs) {
        if (first_pair == 0) buffers.wait();
        buffers.fill(first_pair, pairs);
        if (first_pair + Count < Own::pair_count) return;
        const TileOrigin at = Own::origin_of(piece, origin);
        if (to.map != nullptr) return buffers.send(*to.map, at);

        constexpr int lanes_across = smaller(Own::columns, warp_size), rows_at_once = warp_size / lanes_across;
        const int lane = fresh_lane_index(), own_row = lane / lanes_across, own_column = lane % lanes_across;
        const std::int64_t ld = to.stored->out.ld;
        Element* target =
            gpu::as_global(to.stored->at<typename Own::Out>(at.entry, at.row + own_row, at.column + own_column));
        __syncwarp();
        CK_UNROLL_BY_4
        for (int row = own_row; row < own_row + warp_rows; row += rows_at_once, target += rows_at_once * ld) {
            CK_UNROLL
            for (int column = 0; column < Own::columns; column += lanes_across) {
                const Element value =
                    *static_cast<const Element*>(buffers.place(row, (own_column + column) * sizeof(Element)));
                if (at.row + row < to.m && at.column + own_column + column < to.n) target[column] = value;
            }
        }
    }
};

/// For rows that lie anywhere. start_of(row) is where the warp's row begins, or null if the output lacks it. `width`
/// counts the columns from there to the edge, which must be whole 16 bytes.
template <class Spec, class StartOf>
class RowStore {
    using Own = Pieces<Spec>;
    using Vector = Pack<std::uint32_t, 4>;
    static constexpr int lanes_across = Own::lanes_across, rows_at_once = Own::rows_at_once;

public:
    PieceBuffers<Spec>& buffers;

    CK_DEVICE RowStore(PieceBuffers<Spec>& own_buffers, StartOf start_of, int width)
        : buffers(own_buffers), start_of_(start_of), width_(width) {}

    template <class Element, int Count>
    CK_DEVICE void put(int piece, int first_pair, const Packs<Element, 2, Count>& pairs) {
        if (first_pair == 0) buffers.take_other();
        buffers.fill(first_pair, pairs);
        if (first_pair + Count < Own::pair_count) return;
        __syncwarp();
        write(piece, [&](int row, int byte) { return Vector::load(buffers.place(row, byte)); });
    }

    CK_DEVICE void put_zeros() {
        CK_UNROLL
        for (int piece = 0; piece < Own::count; ++piece) write(piece, [](int, int) { return Vector{}; });
    }

private:
    template <class VectorAt>
    CK_DEVICE void write(int piece, VectorAt vector_at) {
        const int own_row = lane_index() / lanes_across, own_byte = lane_index() % lanes_across * 16;
        if (piece % Own::across == 0) {
            const auto own_start =
                reinterpret_cast<std::uint64_t>(start_of_(piece / Own::across * wgmma_rows + lane_index() % warp_rows));
            CK_UNROLL
            for (int i = 0; i < warp_rows / rows_at_once; ++i)
                starts_[i] = reinterpret_cast<std::byte*>(__shfl_sync(~0U, own_start, own_row + i * rows_at_once));
        }
        const int byte = piece % Own::across * Own::row_bytes + own_byte;
        CK_UNROLL
        for (int i = 0; i < warp_rows / rows_at_once; ++i) {
            const Vector vector = vector_at(own_row + i * rows_at_once, own_byte);
            if (starts_[i] != nullptr && byte / size_of(Own::Out::type) < width_)
                vector.store(gpu::as_global(starts_[i]) + byte);
        }
    }

    StartOf start_of_;
    int width_;
    std::byte* starts_[warp_rows / rows_at_once]{};
};

/// Keeps whole pieces in registers of its own, which frees the sums for the next main loop.
template <class Spec>
class HeldStore {
    using Own = Pieces<Spec>;

public:
    /// Nothing may be left of the tile before.
    CK_DEVICE void begin(const CUtensorMap* map, TileOrigin origin) {
        map_ = map;
        origin_ = origin;
        next_piece_ = 0;
    }

    CK_DEVICE void put(int piece, int, const typename Own::template Results<>& pairs) { pieces_[piece] = pairs; }

    /// Tells the compiler that its registers were free until now.
    CK_DEVICE void forget() { *this = {}; }

    /// Writes one piece, if any is left.
    CK_DEVICE void send_next(PieceBuffers<Spec>& buffers) {
        if (next_piece_ == Own::count) return;
        buffers.wait();
        with_constant<Own::count>(next_piece_, [&](int piece) CK_INLINE_LAMBDA { buffers.fill(0, pieces_[piece]); });
        buffers.send(*map_, Own::origin_of(next_piece_++, origin_));
    }

    CK_DEVICE void send_all(PieceBuffers<Spec>& buffers) {
        CK_NO_UNROLL
        while (next_piece_ < Own::count) send_next(buffers);
    }

private:
    const CUtensorMap* map_ = nullptr;
    TileOrigin origin_{};
    int next_piece_ = Own::count;
    typename Own::template Results<> pieces_[Own::count];
};

}  // namespace ck::detail::hopper
