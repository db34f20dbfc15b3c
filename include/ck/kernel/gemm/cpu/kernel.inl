// One thread's share of a GEMM, for the enclosing instruction set. See instruction_sets.hpp.
//
// For each slice of K, the block's columns of B are packed once and stay in L2. One tile's rows of A at a time are
// packed into L1 and run against all of them. Between slices the sums wait in scratch memory at full precision.

// clang-format off: each file builds on those before it.
#include "ck/kernel/gemm/cpu/packing.inl"
#include "ck/kernel/gemm/cpu/micro_kernels.inl"
#include "ck/kernel/gemm/cpu/epilogue.inl"
// clang-format on

/// Asks for `count` values of K of a K-major piece, so that packing it later finds them in L2. GCC drops a call that
/// only prefetches, unless it is inlined.
template <class Element>
[[gnu::always_inline]] inline void prefetch_part(const Piece<Element>& piece, int first, int count) {
    for (int k = first; k < std::min(first + count, piece.depth); k += cache_line_bytes / sizeof(Element)) {
        for (int line = 0; line < piece.lines; ++line) __builtin_prefetch(piece.data + line * piece.ld + k, 0, 2);
    }
}

template <class Spec>
struct BlockKernel {
    using AElement = factor_t<typename Spec::A>;
    using BElement = factor_t<typename Spec::B>;
    using Sum = typename Spec::Sum;
    using Output = typename Spec::Output;

    static constexpr bool offsets_a = Spec::config.isa == Isa::avx512vnni;
    static constexpr bool takes_dots = Spec::config.method == Method::dots;
    using Word = std::conditional_t<Spec::config.isa == Isa::avx512bf16 || offsets_a, std::uint32_t, Sum>;

    static constexpr Tile tile = Spec::config.tile;
    static constexpr int vectors = tile.n / lanes<Sum>;
    static constexpr int per_word = word_depth<Word, AElement>;
    static constexpr int slice_depth = tile.k * per_word;
    static constexpr int a_panels = Spec::a_k_major ? 1 : column_major_panels;
    static constexpr PackedStrides a_strides = Spec::a_k_major
                                                   ? PackedStrides{packed_row_words(tile.k, sizeof(Word)), 1}
                                                   : PackedStrides{1, round_up(tile.m, lanes<Word>)};
    static constexpr int a_panel_words = Spec::a_k_major ? tile.m * a_strides.row : tile.k * a_strides.depth;
    /// Packing writes whole vectors of K. The last row of a panel is for UnsignedOffset.
    static int b_panel_words(int depth) {
        return tile.n * (offsets_a ? tile.k + 1 : round_up(ceil_div(depth, per_word), lanes<Word>));
    }

    static_assert(tile.n <= max_tile_columns, "tile.n must be at most 256");
    static_assert(tile.n % lanes<Sum> == 0 && tile.k % lanes<Word> == 0, "tile.n and tile.k must be whole vectors");
    static_assert(Spec::config.isa != Isa::avx512bf16 ||
                      (std::is_same_v<AElement, BF16> && std::is_same_v<BElement, BF16>),
                  "isa avx512bf16 multiplies only bf16");
    static_assert(!offsets_a || (std::is_integral_v<Sum> && !takes_dots), "isa avx512vnni multiplies only packed int8");
    static_assert(!takes_dots || (Spec::a_k_major && Spec::b_k_major && tile.n % 4 == 0),
                  "method dots needs layout rcr");

    static void pack_b(const Piece<BElement>& piece, Word* to) {
        if constexpr (Spec::b_k_major) {
            pack_panels_transposing(piece, to, tile.n, b_panel_words(piece.depth));
        } else {
            pack_panels(piece, to, tile.n, tile.n, b_panel_words(piece.depth));
        }
        if constexpr (offsets_a) {
            for (int line = 0; line < piece.lines; line += tile.n, to += b_panel_words(piece.depth)) {
                multiply_tile<Word, Sum, 1, vectors, tile.n, PackedStrides{0, 0}>(
                    &UnsignedOffset::word, to, ceil_div(piece.depth, per_word),
                    reinterpret_cast<Sum*>(to + tile.n * tile.k), tile.n, false);
            }
        }
    }

    static void pack_a(const Piece<AElement>& piece, Word* to) {
        if constexpr (Spec::a_k_major) {
            pack_lines(piece, to, a_strides.row);
            // Their sums are never written, but leftover subnormals or NaNs could slow the arithmetic.
            if (piece.lines < tile.m) std::fill(to + piece.lines * a_strides.row, to + tile.m * a_strides.row, Word{});
        } else {
            pack_panels(piece, to, tile.m, a_strides.depth, a_panel_words);
        }
        if constexpr (offsets_a) UnsignedOffset::add_to(to, ceil_div(piece.lines, tile.m) * a_panel_words);
    }

    /// The last tile of a row may need fewer vectors.
    template <int Vectors = vectors>
    static void multiply(const Word* a, const Word* b, int words, int columns, Sum* sums, std::int64_t pitch,
                         bool resume) {
        if constexpr (Vectors > 1) {
            if (columns <= (Vectors - 1) * lanes<Sum>)
                return multiply<Vectors - 1>(a, b, words, columns, sums, pitch, resume);
        }
        multiply_tile<Word, Sum, tile.m, Vectors, tile.n, a_strides>(a, b, words, sums, pitch, resume);
        if constexpr (offsets_a) {
            if (words > 0)
                UnsignedOffset::take_off<tile.m, tile.n>(reinterpret_cast<const Sum*>(b + tile.n * tile.k), sums);
        }
    }

    static Piece<AElement> rows_of_a(const Product& gemm, const Block& block, int row, int rows, std::int64_t k,
                                     int depth) {
        if (row >= block.rows || depth == 0) return {nullptr, 0, 0, 0};
        return {reinterpret_cast<const AElement*>(gemm.a.at<typename Spec::A>(block.entry, block.row + row, k)),
                gemm.a.ld, std::min(rows, block.rows - row), depth};
    }

    static Piece<BElement> columns_of_b(const Product& gemm, const Block& block, std::int64_t k, int depth) {
        if (depth == 0) return {nullptr, 0, block.columns, 0};
        return {reinterpret_cast<const BElement*>(gemm.b.at<typename Spec::B>(block.entry, k, block.column)), gemm.b.ld,
                block.columns, depth};
    }

    template <class Element, bool KMajor>
    static Piece<Element> piece_at(void* place, const Gathering::Cut& cut) {
        return {static_cast<const Element*>(place), KMajor ? cut.depth : cut.lines, cut.lines, cut.depth};
    }

    static void fetch_a(const Product& gemm, const Block& block, const Scratch& scratch, int row, std::int64_t k,
                        int depth) {
        auto* const packed = static_cast<Word*>(scratch.a);
        if (gemm.a_from == nullptr) return pack_a(rows_of_a(gemm, block, row, a_panels * tile.m, k, depth), packed);
        const Gathering::Cut cut{block.entry, block.row + row, std::min(a_panels * tile.m, block.rows - row), k, depth};
        if constexpr (Spec::a_k_major && std::is_same_v<AElement, Word>) {
            gemm.a_from->gather_a(cut, packed, a_strides.row);
            std::fill(packed + cut.lines * a_strides.row, packed + tile.m * a_strides.row, Word{});
        } else {
            const auto piece = piece_at<AElement, Spec::a_k_major>(scratch.gathered, cut);
            gemm.a_from->gather_a(cut, scratch.gathered, static_cast<int>(piece.ld));
            pack_a(piece, packed);
        }
    }

    static void fetch_b(const Product& gemm, const Block& block, const Scratch& scratch, std::int64_t k, int depth) {
        const Gathering::Cut cut{block.entry, block.column, block.columns, k, depth};
        const auto piece = gemm.b_from == nullptr ? columns_of_b(gemm, block, k, depth)
                                                  : piece_at<BElement, Spec::b_k_major>(scratch.gathered, cut);
        if (gemm.b_from != nullptr) gemm.b_from->gather_b(cut, scratch.gathered, static_cast<int>(piece.ld));
        pack_b(piece, static_cast<Word*>(scratch.b));
    }

    static void write(const Product& gemm, const Block& part, const Sum* sums) {
        constexpr typename Output::DIndices ds{};
        if (gemm.out_to == nullptr) return write_tile<Output>(gemm.output, part, sums, tile.n, ds);
        for (int row = 0, rows = 0; row < part.rows; row += rows) {
            for (int column = 0, columns = 0; column < part.columns; column += columns) {
                const Scattering::Part own = gemm.out_to->part_at(part.entry, part.row + row, part.column + column);
                rows = std::min(own.size.m, part.rows - row);
                columns = std::min(own.size.n, part.columns - column);
                if (own.output.out.data == nullptr) continue;
                const Sum* first = sums + row * tile.n + column;
                // Whole vectors are read, which might then pass the end of the tile.
                Sum moved[tile.m * tile.n + lanes<Sum>];
                if (column % lanes<Sum> != 0) {
                    std::fill_n(std::copy_n(first, rows * tile.n - column, moved), lanes<Sum>, Sum{});
                    first = moved;
                }
                write_tile<Output>(own.output, {0, 0, 0, rows, columns}, first, tile.n, ds);
            }
        }
    }

    static bool stores_sums_as_they_are(const Product& gemm) {
        if (!std::is_same_v<typename Output::Out::Element, Sum> || offsets_a || gemm.out_to != nullptr) return false;
        return Output::runs_fusions ? gemm.output.epilogue.template as<FusedSteps>().form == FusedSteps::Form::plain
                                    : Output::is_plain;
    }

    static Block tile_at(const Block& block, int row, int column) {
        return {block.entry, block.row + row, block.column + column, std::min(tile.m, block.rows - row),
                std::min(tile.n, block.columns - column)};
    }

    static void add_slice(const Product& gemm, const Block& block, const Scratch& scratch, const Span& span,
                          std::int64_t k) {
        const int depth = static_cast<int>(std::min<std::int64_t>(slice_depth, span.end - k));
        const bool first = k == span.first;
        const bool finishes = k + depth == span.end && span.writes_output;
        const bool sums_are_output = first && finishes && stores_sums_as_they_are(gemm);
        const int tiles_across = ceil_div(block.columns, tile.n);
        constexpr int a_line = cache_line_bytes / sizeof(AElement), tiles_ahead = 8;
        const int a_share = ceil_div(depth, a_line * tiles_across) * a_line,
                  rows_ahead = ceil_div(tiles_ahead, tiles_across) * tile.m;
        auto* packed_a = static_cast<Word*>(scratch.a);
        auto* packed_b = static_cast<Word*>(scratch.b);
        auto* sums = static_cast<Sum*>(scratch.sums);

        if constexpr (!takes_dots) fetch_b(gemm, block, scratch, k, depth);
        for (int row = 0; row < block.rows; row += tile.m) {
            const int panel = row / tile.m % a_panels;
            if (panel == 0) fetch_a(gemm, block, scratch, row, k, depth);
            const auto next_rows =
                rows_of_a(gemm, block, row + rows_ahead, tile.m, k, gemm.a_from == nullptr ? depth : 0);
            for (int across = 0; across < tiles_across; ++across) {
                const Block part = tile_at(block, row, across * tile.n);
                if constexpr (Spec::a_k_major) prefetch_part(next_rows, across * a_share, a_share);
                if constexpr (takes_dots) {
                    multiply_dots<Word, Sum, tile.m, tile.n>(packed_a, a_strides.row,
                                                             columns_of_b(gemm, part, k, depth), sums, !first);
                    if (finishes) write(gemm, part, sums);
                } else {
                    const bool is_direct = sums_are_output && part.rows == tile.m && part.columns % lanes<Sum> == 0;
                    Sum* const to = is_direct ? reinterpret_cast<Sum*>(gemm.output.template at<typename Output::Out>(
                                                    part.entry, part.row, part.column))
                                              : sums;
                    multiply(packed_a + panel * a_panel_words, packed_b + across * b_panel_words(depth),
                             ceil_div(depth, per_word), part.columns, to, is_direct ? gemm.output.out.ld : tile.n,
                             !first);
                    if (finishes && !is_direct) write(gemm, part, sums);
                }
                // With a single slice nothing has to wait, so one tile of scratch is reused.
                if (!first || !finishes) sums += tile.m * tile.n;
            }
        }
    }

    static void compute(const Product& gemm, const Block& block, const Scratch& scratch, const Span& span) {
        // One slice runs even if K is 0, to write the output.
        for (std::int64_t k = span.first; k == span.first || k < span.end; k += slice_depth)
            add_slice(gemm, block, scratch, span, k);
    }

    static void reduce(const Product& gemm, const Block& block, std::byte* slots, int count, std::size_t slot_bytes) {
        auto* sums = reinterpret_cast<Sum*>(slots);
        for (int row = 0; row < block.rows; row += tile.m) {
            for (int column = 0; column < block.columns; column += tile.n, sums += tile.m * tile.n) {
                add_slots(sums, tile.m * tile.n, count, slot_bytes / sizeof(Sum));
                write(gemm, tile_at(block, row, column), sums);
            }
        }
    }
};

struct GemmKernels {
    template <class Spec>
    using Kernel = BlockKernel<Spec>;
    static constexpr int bytes_per_vector = vector_bytes;
};
