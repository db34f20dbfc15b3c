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

    static constexpr int bias_words = ceil_div(columns, 2 * warp_size);

public:
    using Sums = Sum[row_steps][columns / 2];
    static constexpr bool has_ds = !std::is_same_v<typename Output::DIndices, std::index_sequence<>>;
    static constexpr bool may_have_bias = [] {
        if constexpr (std::is_same_v<typename Output::DIndices, std::index_sequence<0>>) {
            return Output::template D<0>::row_major && size_of(Output::template D<0>::type) == 2;
        }
        return false;
    }();

    explicit CK_DEVICE TileWriter(SharedAddress buffers) : buffers_(buffers) {}

    /// If the only D is a bias, starts loading it, a pair for each lane. It then arrives during the main loop, where
    /// loads in the epilogue would queue behind the next tile's operands.
    CK_DEVICE void fetch_bias(const Destination& to, TileOrigin origin) {
        if (!holds_bias(to)) return;
        using D = typename Output::template D<0>;
        const auto* const vector = gpu::as_global(to.output.ds[0].at<D>(origin.entry, 0, 0));
        CK_UNROLL
        for (int i = 0; i < bias_words; ++i) {
            const int column = smaller(origin.column + 2 * (i * warp_size + lane_index()), to.n - 2);
            bias_[i] = *reinterpret_cast<const std::uint32_t*>(vector + column);
        }
    }

    /// Writes the tile now. `origin` is that of the warp's first row.
    CK_DEVICE void write(const Sums& sums, const Destination& to, TileOrigin origin) {
        if (origin.row >= to.m) return;
        if constexpr (!has_ds || may_have_bias) {
            if (to.map != nullptr && (!has_ds || holds_bias(to))) return write_straight(sums, to, origin);
        }
        write_with_ds(sums, to, origin, typename Output::DIndices{});
    }

    /// Finishes the tile into registers of its own, which frees the sums for the next main loop.
    CK_DEVICE void hold(const Sums& sums, const Destination& to, TileOrigin origin) {
        static_assert(!has_ds, "schedule: deferred takes no D");
        flush();
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            held_[piece] = finish_pairs(sums_of(sums, piece), to.output.epilogue.as<typename Output::Epilogue>());
        }
        held_map_ = to.map;
        held_origin_ = origin;
        next_piece_ = 0;
    }

    /// Writes one piece of the held tile, if any is left.
    CK_DEVICE void write_held_piece() {
        if (next_piece_ == piece_count) return;
        const auto fill = [&](int piece) CK_INLINE_LAMBDA { fill_buffer(held_[piece]); };
        store_piece([&]() CK_INLINE_LAMBDA { with_piece(next_piece_, fill); }, *held_map_,
                    origin_of(next_piece_, held_origin_));
        ++next_piece_;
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

    /// For rows that lie anywhere. start_of(row) is where the warp's row begins, or null if the output lacks it.
    /// `width` counts the columns from there to the edge, which must be whole 16 bytes. A D must be a bias.
    template <class StartOf>
    CK_DEVICE void write_rows(const Sums& sums, const Destination& to, StartOf start_of, int width) {
        for_row_vectors(
            start_of, width,
            [&](int piece) CK_INLINE_LAMBDA {
                buffer_offset_ ^= piece_bytes;
                fill_buffer(finish_piece(sums, piece, to.output.epilogue.as<typename Output::Epilogue>()));
                __syncwarp();
            },
            [&](int row, int byte) {
                return RowVector::load(__cvta_shared_to_generic(buffer() + swizzled(row, byte)));
            });
    }

    template <class StartOf>
    static CK_DEVICE void zero_rows(StartOf start_of, int width) {
        for_row_vectors(start_of, width, [](int) {}, [](int, int) { return RowVector{}; });
    }

    /// Shared memory must outlive the stores that read it.
    CK_DEVICE void finish() {
        if constexpr (Kernel::deferred) flush();
        if (elect_one()) wait_for_stores<0>();
    }

private:
    using RowVector = Pack<std::uint32_t, 4>;

    /// For each piece, calls begin(piece) and then stores vector_at(row, byte) for all of it.
    template <class StartOf, class Begin, class VectorAt>
    static CK_DEVICE void for_row_vectors(StartOf start_of, int width, Begin begin, VectorAt vector_at) {
        constexpr int lanes_across = piece_row_bytes / 16, rows_at_once = warp_size / lanes_across;
        const int own_row = lane_index() / lanes_across, own_byte = lane_index() % lanes_across * 16;
        CK_UNROLL
        for (int step = 0; step < row_steps; ++step) {
            const auto own_start =
                reinterpret_cast<std::uint64_t>(start_of(step * wgmma_rows + lane_index() % warp_rows));
            std::byte* starts[warp_rows / rows_at_once];
            CK_UNROLL
            for (int i = 0; i < warp_rows / rows_at_once; ++i)
                starts[i] = reinterpret_cast<std::byte*>(__shfl_sync(~0U, own_start, own_row + i * rows_at_once));
            CK_UNROLL
            for (int across = 0; across < pieces_across; ++across) {
                begin(step * pieces_across + across);
                const int byte = across * piece_row_bytes + own_byte;
                CK_UNROLL
                for (int i = 0; i < warp_rows / rows_at_once; ++i) {
                    const RowVector vector = vector_at(own_row + i * rows_at_once, own_byte);
                    if (starts[i] != nullptr && byte / int{sizeof(OutElement)} < width)
                        vector.store(gpu::as_global(starts[i]) + byte);
                }
            }
        }
    }

    /// Calls act(piece) with a constant, since registers cannot be indexed at run time.
    template <int First = 0, int Count = piece_count, class Act>
    static CK_DEVICE void with_piece(int piece, Act act) {
        if constexpr (Count == 1) {
            act(First);
            gpu::keep_apart<First>();
        } else if (piece < First + Count / 2) {
            with_piece<First, Count / 2>(piece, act);
        } else {
            with_piece<First + Count / 2, Count - Count / 2>(piece, act);
        }
    }

    static CK_DEVICE const Sum* sums_of(const Sums& sums, int piece) {
        return sums[piece / pieces_across] + piece % pieces_across * 2 * pair_count;
    }

    /// With no D, or with the bias that was fetched.
    CK_DEVICE Pairs<OutElement> finish_piece(const Sums& sums, int piece, const typename Output::Epilogue& epilogue) {
        if constexpr (has_ds) {
            return finish_pairs(sums_of(sums, piece), epilogue,
                                bias_of<typename Output::template D<0>::Element>(piece));
        } else {
            return finish_pairs(sums_of(sums, piece), epilogue);
        }
    }

    /// The common case, unrolled and without tests. A warp runs alone here, so every branch costs it dozens of cycles.
    CK_DEVICE void write_straight(const Sums& sums, const Destination& to, TileOrigin origin) {
        const auto epilogue = to.output.epilogue.as<typename Output::Epilogue>();
        CK_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            const Pairs<OutElement> pairs = finish_piece(sums, piece, epilogue);
            store_piece([&] { fill_buffer(pairs); }, *to.map, origin_of(piece, origin));
        }
    }

    template <std::size_t... D>
    CK_DEVICE void write_with_ds(const Sums& sums, const Destination& to, TileOrigin origin,
                                 std::index_sequence<D...>) {
        write_pieces<D...>(sums, to, origin, load_d<D>(to, origin, 0)...);
    }

    /// Any Ds and any output. Unrolled, their many cases would overflow the instruction cache.
    template <std::size_t... D, class... DPairs>
    CK_DEVICE void write_pieces(const Sums& sums, const Destination& to, TileOrigin origin, DPairs... ds) {
        const auto epilogue = to.output.epilogue.as<typename Output::Epilogue>();
        CK_NO_UNROLL
        for (int piece = 0; piece < piece_count; ++piece) {
            Pairs<OutElement> pairs;
            if constexpr (Output::is_plain) {
                with_piece(piece,
                           [&](int own) CK_INLINE_LAMBDA { pairs = finish_pairs(sums_of(sums, own), epilogue); });
            } else {
                Sum chosen[2 * pair_count];
                with_piece(piece, [&](int own) CK_INLINE_LAMBDA {
                    CK_UNROLL
                    for (int i = 0; i < 2 * pair_count; ++i) chosen[i] = sums_of(sums, own)[i];
                });
                pairs = finish_pairs(chosen, epilogue, ds...);
                // The next piece's Ds arrive while this one is stored.
                if (piece + 1 < piece_count) ((ds = load_d<D>(to, origin, piece + 1)), ...);
            }
            const TileOrigin at = origin_of(piece, origin);
            if (at.row >= to.m || at.column >= to.n) continue;
            if (to.map != nullptr) {
                store_piece([&] { fill_buffer(pairs); }, *to.map, at);
            } else {
                wait_for_buffer();
                fill_buffer(pairs);
                copy_buffer_out(to, at);
            }
        }
    }

    CK_DEVICE void flush() {
        CK_NO_UNROLL
        while (next_piece_ < piece_count) write_held_piece();
    }

    static CK_DEVICE TileOrigin origin_of(int piece, TileOrigin tile) {
        return {tile.entry, tile.row + piece / pieces_across * wgmma_rows,
                tile.column + piece % pieces_across * piece_columns};
    }

    static CK_DEVICE bool holds_bias(const Destination& to) { return to.output.ds[0].ld == 0 && to.ds_are_paired; }

    template <class Element>
    CK_DEVICE Pairs<Element> bias_of(int piece) const {
        const int first_pair = piece % pieces_across * piece_columns / 2;
        const std::uint32_t word = bias_[first_pair / warp_size];
        Pairs<Element> pairs;
        CK_UNROLL
        for (int i = 0; i < pair_count; i += 2) {
            pairs.items[i] = pairs.items[i + 1] = {{from_quad(word, (first_pair + 2 * i) % warp_size)}};
        }
        return pairs;
    }

    /// Places past the edge read the last row or column, since their results are never written.
    template <std::size_t Index, class D = typename Output::template D<Index>>
    static CK_DEVICE Pairs<typename D::Element> load_d(const Destination& to, TileOrigin origin, int piece) {
        const TileOrigin at = origin_of(piece, origin);
        const MatrixRef& d = to.output.ds[Index];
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
        // Only the elected lane has any stores, but a test would take longer.
        wait_for_stores<1>();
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
        CK_UNROLL_BY_4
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

    /// TMA clips the piece to the output, even if nothing is left.
    template <class Fill>
    CK_DEVICE void store_piece(Fill fill, const CUtensorMap& map, TileOrigin at) {
        wait_for_buffer();
        fill();
        publish_shared_writes();
        __syncwarp();
        if (elect_one()) {
            tma_store(map, {at.column, at.row, at.entry}, buffer());
            close_store_group();
        }
        buffer_offset_ ^= piece_bytes;
    }

    SharedAddress buffers_;
    int buffer_offset_ = 0;
    std::uint32_t bias_[bias_words]{};
    const CUtensorMap* held_map_ = nullptr;
    TileOrigin held_origin_{};
    int next_piece_ = piece_count;
    Pairs<OutElement> held_[piece_count];
};

}  // namespace ck::detail::hopper
