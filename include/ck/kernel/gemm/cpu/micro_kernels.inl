// The innermost loops, for the enclosing instruction set. See instruction_sets.hpp.

/// Where the micro-kernel finds word `k` of row `i` of packed A: at i * row + k * depth.
struct PackedStrides {
    int row, depth;
};

/// sums[Rows][pitch] = (`resume` ? sums : 0) + a * b[words][Width], in the first `Vectors` vectors of each row.
template <class Word, class Sum, int Rows, int Vectors, int Width, PackedStrides AStrides>
[[gnu::noinline]] void multiply_tile(const Word* a, const Word* b, int words, Sum* sums, std::int64_t pitch,
                                     bool resume) {
    Vec<Sum> tile[Rows][Vectors];
#pragma GCC unroll 32
    for (int i = 0; i < Rows * Vectors; ++i) {
        tile[i / Vectors][i % Vectors] = Vec<Sum>{};
        __builtin_prefetch(sums + i / Vectors * pitch + i % Vectors * lanes<Sum>, 1);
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
        Sum* place = sums + i / Vectors * pitch + i % Vectors * lanes<Sum>;
        const Vec<Sum> value = tile[i / Vectors][i % Vectors];
        store(place, resume ? value + load<Vec<Sum>>(place) : value);
    }
}

/// The same from packed rows of A and a piece of B as it lies in memory, `Columns` dot products at a time.
template <class Word, class Sum, int Rows, int Width, class Element>
[[gnu::noinline]] void multiply_dots(const Word* a, int a_pitch, Piece<Element> b, Sum* sums, bool resume) {
    constexpr int columns = vector_bytes == 64 ? 4 : Rows > 2 ? 2 : 4;
    constexpr int stride = lanes<Word> * word_depth<Word, Element>;
    for (int first = 0; first < b.lines; first += columns) {
        const Element* lines[columns];
        for (int j = 0; j < columns; ++j) lines[j] = b.data + std::min(first + j, b.lines - 1) * b.ld;
        Vec<Sum> tile[Rows * columns] = {};
        int k = 0;
        for (; k + stride <= b.depth; k += stride) {
#pragma GCC unroll 32
            for (int i = 0; i < Rows * columns; ++i) {
                const auto row = load<Vec<Word>>(a + i % Rows * a_pitch + k / word_depth<Word, Element>);
                tile[i] = multiply_add(row, load_words<Word>(lines[i / Rows] + k), tile[i]);
            }
        }
        Vec<Word> rests[columns] = {};
        for (int j = 0; j < columns && k < b.depth; ++j) rests[j] = load_few_words<Word>(lines[j] + k, b.depth - k);
#pragma GCC unroll 32
        for (int i = 0; i < Rows * columns; ++i) {
            Vec<Sum> parts = tile[i];
            if (k < b.depth) {
                parts = multiply_add(load<Vec<Word>>(a + i % Rows * a_pitch + k / word_depth<Word, Element>),
                                     rests[i / Rows], parts);
            }
            Sum& place = sums[i % Rows * Width + first + i / Rows];
            Sum total = resume ? place : 0;
            for (int lane = 0; lane < lanes<Sum>; ++lane) total += parts[lane];
            place = total;
        }
    }
}

/// VNNI needs one factor unsigned, so 128 is added to each byte of A, and 128 times each column's sum is taken off.
struct UnsignedOffset {
    static constexpr std::uint32_t word = 0x80808080;

    static void add_to(std::uint32_t* a, int words) {
        for (int i = 0; i < words; i += lanes<std::uint32_t>) store(a + i, load<Vec<std::uint32_t>>(a + i) ^ word);
    }

    template <int Rows, int Width, class Sum>
    static void take_off(const Sum* excess, Sum* sums) {
        for (int i = 0; i < Rows * Width; i += lanes<Sum>) {
            const auto difference = load<Vec<std::uint32_t>>(sums + i) - load<Vec<std::uint32_t>>(excess + i % Width);
            store(sums + i, difference);
        }
    }
};
