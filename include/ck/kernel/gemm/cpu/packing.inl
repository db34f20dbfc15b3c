// Copies parts of A and B into the order, and the word type, that the micro-kernel reads.
//
// A "line" is a row of A or a column of B. `depth` counts elements along K. A word holds one widened element, or
// several consecutive ones for a dot-product instruction. Words past the end of K or of the lines are zero.

template <class Word, class Element>
inline constexpr int word_depth = std::is_same_v<Word, std::uint32_t> ? 4 / sizeof(Element) : 1;

/// A piece of a matrix: `lines` lines of `depth` elements, the first at `data`.
template <class Element>
struct Piece {
    const Element* data;
    std::int64_t ld;
    int lines;
    int depth;
};

/// Like load_words, but reads only `count` elements and takes the rest as zero.
template <class Word, class Element>
[[gnu::noinline]] Vec<Word> load_few_words(const Element* from, int count) {
    Element padded[lanes<Word> * word_depth<Word, Element>] = {};
    std::memcpy(padded, from, count * sizeof(Element));
    return load_words<Word>(padded);
}

template <class Word, class Element>
[[gnu::always_inline]] inline Vec<Word> load_words_up_to(const Element* from, int count) {
    if (count >= lanes<Word> * word_depth<Word, Element>) [[likely]] {
        return load_words<Word>(from);
    }
    return load_few_words<Word>(from, count);
}

/// The words at depth `k` of `count` neighbouring lines, from a piece whose lines are interleaved in memory.
template <class Word, class Element>
[[gnu::always_inline]] inline Vec<Word> load_across_lines(const Piece<Element>& piece, int line, int k) {
    const Element* from = piece.data + k * piece.ld + line;
    const int count = piece.lines - line;
    if constexpr (word_depth<Word, Element> == 1) {
        return load_words_up_to<Word>(from, count);
    } else if constexpr (word_depth<Word, Element> == 2) {
        const auto first = reinterpret_cast<Vec<Word>>(load_words_up_to<float>(from, count)) >> 16;
        if (k + 1 == piece.depth) return first;
        return first | reinterpret_cast<Vec<Word>>(load_words_up_to<float>(from + piece.ld, count));
    } else {
        Vec<Word> words{};
        for (int i = 0; i < std::min(4, piece.depth - k); ++i) {
            words |= (reinterpret_cast<Vec<Word>>(load_words_up_to<std::int32_t>(from + i * piece.ld, count)) & 0xff)
                     << 8 * i;
        }
        return words;
    }
}

/// K-major to to[line][word], with `pitch` words a line.
template <class Word, class Element>
[[gnu::noinline]] void pack_lines(Piece<Element> piece, Word* to, int pitch) {
    for (int line = 0; line < piece.lines; ++line) {
        const Element* from = piece.data + line * piece.ld;
        for (int k = 0; k < piece.depth; k += lanes<Word> * word_depth<Word, Element>) {
            store(to + line * pitch + k / word_depth<Word, Element>, load_words_up_to<Word>(from + k, piece.depth - k));
        }
    }
}

/// K-major to to[panel][word][line in panel], with `width` lines and `pitch` words a panel.
template <class Word, class Element>
[[gnu::noinline]] void pack_panels_transposing(Piece<Element> piece, Word* to, int width, int pitch) {
    constexpr int side = lanes<Word>;
    for (int line = 0; line < piece.lines; line += side) {
        Word* panel = to + line / width * pitch + line % width;
        const int lines = std::min(side, piece.lines - line);
        for (int k = 0; k < piece.depth; k += side * word_depth<Word, Element>) {
            const Element* from = piece.data + line * piece.ld + k;
            Vec<Word> square[side];
            if (lines == side && piece.depth - k >= side * word_depth<Word, Element>) [[likely]] {
#pragma GCC unroll 16
                for (int i = 0; i < side; ++i) square[i] = load_words<Word>(from + i * piece.ld);
            } else {
                Vec<Word> edge[side] = {};
                for (int i = 0; i < lines; ++i) edge[i] = load_words_up_to<Word>(from + i * piece.ld, piece.depth - k);
#pragma GCC unroll 16
                for (int i = 0; i < side; ++i) square[i] = edge[i];
            }
            transpose(square);
#pragma GCC unroll 16
            for (int i = 0; i < side; ++i) store(panel + (k / word_depth<Word, Element> + i) * width, square[i]);
        }
    }
}

/// Interleaved lines to to[panel][word][line in panel]. A panel takes `lines_per_panel` lines and is `width` words
/// wide, a whole number of vectors.
template <class Word, class Element>
[[gnu::noinline]] void pack_panels(Piece<Element> piece, Word* to, int lines_per_panel, int width, int pitch) {
    // Memory is read a line of the matrix at a time, with a few lines requested ahead.
    constexpr int lines_ahead = 8;
    for (int k = 0; k < piece.depth; k += word_depth<Word, Element>) {
        for (int ahead = k + lines_ahead; ahead < std::min(k + lines_ahead + word_depth<Word, Element>, piece.depth);
             ++ahead) {
            for (int line = 0; line < piece.lines; line += cache_line_bytes / sizeof(Element)) {
                __builtin_prefetch(piece.data + ahead * piece.ld + line);
            }
        }
        Word* row = to + k / word_depth<Word, Element> * width;
        for (int first = 0; first < piece.lines; first += lines_per_panel, row += pitch) {
            for (int i = 0; i < width && first + i < piece.lines; i += lanes<Word>) {
                store(row + i, load_across_lines<Word>(piece, first + i, k));
            }
        }
    }
}
