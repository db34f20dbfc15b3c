// One thread's share of a GEMM, for the enclosing instruction set. See instruction_sets.hpp.
//
// For each slice of K, the block's columns of B are packed once and stay in L2. One tile's rows of A at a time are
// packed into L1 and run against all of them. Between slices the sums wait in scratch memory at full precision.

#include "ck/kernel/cpu/vectors.inl"
// Packing builds on the vectors.
#include "ck/kernel/cpu/packing.inl"

/// Where the micro-kernel finds word `k` of row `i` of packed A: at i * row + k * depth.
struct PackedStrides {
    int row, depth;
};

/// sums[Rows][Width] = (`resume` ? sums : 0) + a * b, in the first `Vectors` vectors of each row.
template <class Word, class Sum, int Rows, int Vectors, int Width, PackedStrides AStrides>
[[gnu::noinline]] void multiply_tile(const Word* a, const Word* b, int words, Sum* sums, bool resume) {
    Vec<Sum> tile[Rows][Vectors];
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i) {
        tile[i / Vectors][i % Vectors] = Vec<Sum>{};
        __builtin_prefetch(sums + i / Vectors * Width + i % Vectors * lanes<Sum>, 1);
    }
#pragma GCC unroll 2
    for (int k = 0; k < words; ++k, a += AStrides.depth, b += Width) {
        Vec<Word> columns[Vectors];
#pragma GCC unroll 8
        for (int j = 0; j < Vectors; ++j) columns[j] = load<Vec<Word>>(b + j * lanes<Word>);
#pragma GCC unroll 16
        for (int i = 0; i < Rows; ++i) {
            const Vec<Word> row = broadcast(a[i * AStrides.row]);
#pragma GCC unroll 8
            for (int j = 0; j < Vectors; ++j) tile[i][j] = multiply_add(row, columns[j], tile[i][j]);
        }
    }
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i) {
        Sum* place = sums + i / Vectors * Width + i % Vectors * lanes<Sum>;
        const Vec<Sum> value = tile[i / Vectors][i % Vectors];
        store(place, resume ? value + load<Vec<Sum>>(place) : value);
    }
}

/// The values of D in up to one vector of columns.
template <class D, class Sum>
[[gnu::always_inline]] inline Vec<Sum> load_d(const MatrixRef& d, const Block& at, int count) {
    if constexpr (D::row_major) {
        return load_words_up_to<Sum>(d.at<D>(at.entry, at.row, at.column), count);
    } else {
        Vec<Sum> values{};
        for (int i = 0; i < std::min(count, lanes<Sum>); ++i) {
            values[i] = widen(*d.at<D>(at.entry, at.row, at.column + i));
        }
        return values;
    }
}

template <class Epilogue, class V, class... Ds>
[[gnu::always_inline]] inline V apply_epilogue(const Epilogue& epilogue, V sums, Ds... ds) {
    using Sum = std::remove_reference_t<decltype(sums[0])>;
    Sum results[lanes<Sum>];
    for (int i = 0; i < lanes<Sum>; ++i) epilogue(results[i], Sum{sums[i]}, Sum{ds[i]}...);
    return load<V>(results);
}

template <class Types, std::size_t... D>
[[gnu::noinline]] void write_tile(const OutputRef& output, const Block& tile, const typename Types::Sum* sums,
                                  int width, std::index_sequence<D...>) {
    using Sum = typename Types::Sum;
    using Out = typename Types::Out;
    const auto epilogue = output.epilogue.as<typename Types::Epilogue>();
    for (int i = 0; i < tile.rows; ++i) {
        typename Out::Element* row = output.at<Out>(tile.entry, tile.row + i, tile.column);
        for (int j = 0; j < tile.columns; j += lanes<Sum>) {
            const int count = tile.columns - j;
            [[maybe_unused]] const Block at{tile.entry, tile.row + i, tile.column + j, 1, count};
            const Vec<Sum> results =
                apply_epilogue(epilogue, load<Vec<Sum>>(sums + i * width + j),
                               load_d<typename Types::template D<D>, Sum>(output.ds[D], at, count)...);
            if (count >= lanes<Sum>) {
                store_rounded(row + j, results);
            } else {
                typename Out::Element edge[lanes<Sum>];
                store_rounded(edge, results);
                std::memcpy(row + j, edge, count * sizeof(edge[0]));
            }
        }
    }
}

/// Asks for one of `parts` equal parts of a K-major piece, so that packing it later finds it in L2.
template <class Element>
inline void prefetch_part(const Piece<Element>& piece, int part, int parts) {
    constexpr int per_line = cache_line_bytes / sizeof(Element);
    const int share = ceil_div(piece.depth, per_line * parts) * per_line;
    for (int line = 0; line < piece.lines; ++line) {
        for (int k = part * share; k < std::min((part + 1) * share, piece.depth); k += per_line) {
            __builtin_prefetch(piece.data + line * piece.ld + k, 0, 2);
        }
    }
}

template <class Spec>
struct BlockKernel {
    using A = typename Spec::A;
    using B = typename Spec::B;
    using Sum = typename Spec::Sum;
    using Word = std::conditional_t<Spec::config.isa == Isa::avx512bf16, std::uint32_t, Sum>;

    static constexpr Tile tile = Spec::config.tile;
    static constexpr int vectors = tile.n / lanes<Sum>;
    static constexpr int slice_depth = tile.k * word_depth<Word>;
    static constexpr int a_panels = Spec::a_k_major ? 1 : column_major_panels;
    static constexpr PackedStrides a_strides = Spec::a_k_major
                                                   ? PackedStrides{packed_row_words(tile.k, sizeof(Word)), 1}
                                                   : PackedStrides{1, round_up(tile.m, lanes<Word>)};
    static constexpr int a_panel_words = tile.k * a_strides.depth;

    static_assert(tile.n % lanes<Sum> == 0 && tile.k % lanes<Word> == 0, "tile.n and tile.k must be whole vectors");
    static_assert(word_depth<Word> == 1 || (A::type == DataType::bf16 && B::type == DataType::bf16),
                  "isa avx512bf16 multiplies only bf16");

    static void pack_b(const Piece<typename B::Element>& piece, Word* to) {
        if constexpr (Spec::b_k_major) {
            pack_panels_transposing(piece, to, tile.n, tile.n * tile.k);
        } else {
            pack_panels(piece, to, tile.n, tile.n, tile.n * tile.k);
        }
    }

    static void pack_a(const Piece<typename A::Element>& piece, Word* to) {
        if constexpr (Spec::a_k_major) {
            pack_lines(piece, to, a_strides.row);
            // Their sums are never written, but leftover subnormals or NaNs could slow the arithmetic.
            std::fill(to + piece.lines * a_strides.row, to + tile.m * a_strides.row, Word{});
        } else {
            pack_panels(piece, to, tile.m, a_strides.depth, a_panel_words);
        }
    }

    /// The last tile of a row may need fewer vectors.
    template <int Vectors = vectors>
    static void multiply(const Word* a, const Word* b, int words, int columns, Sum* sums, bool resume) {
        if constexpr (Vectors > 1) {
            if (columns <= (Vectors - 1) * lanes<Sum>) return multiply<Vectors - 1>(a, b, words, columns, sums, resume);
        }
        multiply_tile<Word, Sum, tile.m, Vectors, tile.n, a_strides>(a, b, words, sums, resume);
    }

    static Piece<typename A::Element> rows_of_a(const Params& params, const Block& block, int row, int rows,
                                                std::int64_t k, int depth) {
        if (row >= block.rows || depth == 0) return {nullptr, 0, 0, 0};
        return {params.a.at<A>(block.entry, block.row + row, k), params.a.ld, std::min(rows, block.rows - row), depth};
    }

    static void add_slice(const Params& params, const Block& block, const Scratch& scratch, std::int64_t k) {
        const int depth = static_cast<int>(std::min<std::int64_t>(slice_depth, params.k - k));
        const bool first = k == 0;
        const bool last = k + depth == params.k;
        const int tiles_across = ceil_div(block.columns, tile.n);
        auto* packed_a = static_cast<Word*>(scratch.a);
        auto* packed_b = static_cast<Word*>(scratch.b);
        auto* sums = static_cast<Sum*>(scratch.sums);

        if (depth > 0)
            pack_b({params.b.at<B>(block.entry, k, block.column), params.b.ld, block.columns, depth}, packed_b);
        for (int row = 0; row < block.rows; row += tile.m) {
            const int panel = row / tile.m % a_panels;
            if (panel == 0) pack_a(rows_of_a(params, block, row, a_panels * tile.m, k, depth), packed_a);
            const auto next_rows = rows_of_a(params, block, row + tile.m, tile.m, k, depth);
            for (int across = 0; across < tiles_across; ++across) {
                if constexpr (Spec::a_k_major) prefetch_part(next_rows, across, tiles_across);
                const Block part{block.entry, block.row + row, block.column + across * tile.n,
                                 std::min(tile.m, block.rows - row), std::min(tile.n, block.columns - across * tile.n)};
                multiply(packed_a + panel * a_panel_words, packed_b + across * tile.n * tile.k,
                         ceil_div(depth, word_depth<Word>), part.columns, sums, !first);
                if (last) {
                    write_tile<typename Spec::GemmSpec>(params.output, part, sums, tile.n,
                                                        std::make_index_sequence<Spec::d_count>{});
                }
                // With a single slice nothing has to wait, so one tile of scratch is reused.
                if (!first || !last) sums += tile.m * tile.n;
            }
        }
    }

    static void compute(const Params& params, const Block& block, const Scratch& scratch) {
        // One slice runs even if K is 0, to write the output.
        for (std::int64_t k = 0; k == 0 || k < params.k; k += slice_depth) add_slice(params, block, scratch, k);
    }
};

struct Entry {
    template <class Spec>
    using Kernel = BlockKernel<Spec>;
    static constexpr int bytes_per_vector = vector_bytes;
};
