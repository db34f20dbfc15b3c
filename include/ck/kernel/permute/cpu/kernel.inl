// One tile of a permute, for the enclosing instruction set. See instruction_sets.hpp.
//
// The tile is gathered in the order of the output into a buffer that stays in cache, and leaves it in whole runs.

/// Interleaves the first or the second halves of two vectors.
template <int Half, class V, int... Lane>
[[gnu::always_inline]] inline V zip(V even, V odd, std::integer_sequence<int, Lane...>) {
    constexpr int count = sizeof...(Lane);
    return __builtin_shufflevector(even, odd, (Half * count / 2 + Lane / 2 + Lane % 2 * count)...);
}

template <class Spec>
struct PermuteKernel {
    using In = typename Spec::In;
    using Out = typename Spec::Out;
    using Bits = std::tuple_element_t<std::countr_zero(sizeof(In)),
                                      std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;
    // Wider shuffles cross the halves of a register, which costs what they would gain.
    using Line = Vector<Bits, 16>;
    static constexpr int side = 16 / sizeof(In), line = cache_line_bytes / sizeof(In),
                         capacity = (Spec::config.tile << 10) / sizeof(In);

    /// `rows` lines of `columns` elements each. Element c of row r goes to to[c * to_pitch + r].
    struct Plane {
        int rows, columns;
        std::int64_t row_stride, column_stride, to_pitch;
    };

    [[gnu::always_inline]] static void transpose_square(const In* from, In* to, const Plane& plane) {
        Line lines[side];
#pragma GCC unroll 16
        for (int i = 0; i < side; ++i) lines[i] = load<Line>(from + i * plane.row_stride);
#pragma GCC unroll 4
        for (int round = 1; round < side; round *= 2) {
            Line zipped[side];
#pragma GCC unroll 8
            for (int i = 0; i < side / 2; ++i) {
                zipped[2 * i] = zip<0>(lines[i], lines[i + side / 2], std::make_integer_sequence<int, side>{});
                zipped[2 * i + 1] = zip<1>(lines[i], lines[i + side / 2], std::make_integer_sequence<int, side>{});
            }
#pragma GCC unroll 16
            for (int i = 0; i < side; ++i) lines[i] = zipped[i];
        }
#pragma GCC unroll 16
        for (int i = 0; i < side; ++i) store(to + i * plane.to_pitch, lines[i]);
    }

    /// With the count known, the compiler makes shuffles of this.
    template <int Rows>
    static void interleave(const In* __restrict__ from, In* __restrict__ to, const Plane plane) {
        for (std::int64_t column = 0; column < plane.columns; ++column) {
            for (int row = 0; row < Rows; ++row)
                store(to + column * Rows + row, load<Bits>(from + row * plane.row_stride + column));
        }
    }

    template <int Columns>
    static void separate(const In* __restrict__ from, In* __restrict__ to, const Plane plane) {
        for (std::int64_t row = 0; row < plane.rows; ++row) {
            for (int column = 0; column < Columns; ++column)
                store(to + column * plane.to_pitch + row, load<Bits>(from + row * Columns + column));
        }
    }

    /// A square of whole cache lines passes through L1, so that each line is touched once, whatever the pitches.
    [[gnu::always_inline]] static void transpose_lines(const In* from, In* to, const Plane plane) {
        for (int next_row = 0; next_row < plane.rows; next_row += line) {
            const int row = smaller(next_row, plane.rows - line);
            for (int next_column = 0; next_column < plane.columns; next_column += line) {
                const int column = smaller(next_column, plane.columns - line);
                const In* const corner = from + row * plane.row_stride + column;
                const std::int64_t ahead = column + 2 * line <= plane.columns ? line : line * plane.row_stride - column;
                alignas(cache_line_bytes) In square[line * line];
                for (int i = 0; i < line; ++i) {
                    std::memcpy(square + i * line, corner + i * plane.row_stride, cache_line_bytes);
                    __builtin_prefetch(corner + i * plane.row_stride + ahead + (line - 1), 0, 2);
                }
                for (int j = 0; j < line; j += side) {
                    for (int i = 0; i < line; i += side)
                        transpose_square(square + i * line + j, to + (column + j) * plane.to_pitch + row + i,
                                         {side, side, line, 1, plane.to_pitch});
                }
            }
        }
    }

    [[gnu::always_inline]] static void transpose_plane(const In* from, In* to, const Plane plane) {
        if (plane.column_stride == 1 && plane.rows >= 2 * line && plane.columns >= 2 * line) {
            transpose_lines(from, to, plane);
        } else if (plane.column_stride == 1 && plane.rows >= side && plane.columns >= side) {
            // The last square of each axis overlaps the one before.
            for (int next_row = 0; next_row < plane.rows; next_row += side) {
                for (int next_column = 0; next_column < plane.columns; next_column += side) {
                    const int row = smaller(next_row, plane.rows - side),
                              column = smaller(next_column, plane.columns - side);
                    transpose_square(from + row * plane.row_stride + column, to + column * plane.to_pitch + row, plane);
                }
            }
        } else if (plane.column_stride == 1 && plane.to_pitch == plane.rows && plane.rows >= 2 && plane.rows <= 4) {
            (plane.rows == 2 ? interleave<2> : plane.rows == 3 ? interleave<3> : interleave<4>)(from, to, plane);
        } else if (plane.column_stride == 1 && plane.row_stride == plane.columns && plane.columns >= 2 &&
                   plane.columns <= 4) {
            (plane.columns == 2 ? separate<2> : plane.columns == 3 ? separate<3> : separate<4>)(from, to, plane);
        } else {
            for (int column = 0; column < plane.columns; ++column) {
                for (int row = 0; row < plane.rows; ++row)
                    to[column * plane.to_pitch + row] = from[row * plane.row_stride + column * plane.column_stride];
            }
        }
    }

    [[gnu::always_inline]] static void copy_run(const In* from, In* to, int count) {
        constexpr int wide = vector_bytes / sizeof(In);
        int done = 0;
        for (; done + wide <= count; done += wide) store(to + done, load<Vec<Bits>>(from + done));
        for (; done + side <= count; done += side) store(to + done, load<Line>(from + done));
        for (; done < count; ++done) to[done] = from[done];
    }

    [[gnu::always_inline]] static void write_run(const In* from, Out* to, int count, [[maybe_unused]] bool streams,
                                                 [[maybe_unused]] const FunctorBytes& functor) {
        if constexpr (Spec::copies) {
            int done = 0;
            if (streams && count >= 4 * line) {
                done = static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes / sizeof(In));
                copy_run(from, to, done);
                for (; done + line <= count; done += line) stream_line(to + done, from + done);
            }
            copy_run(from + done, to + done, count - done);
        } else {
            const auto epilogue = functor.as<typename Spec::Epilogue>();
            int done = 0;
            for (; done + lanes<float> <= count; done += lanes<float>)
                store_rounded(to + done, apply_epilogue<float>(epilogue, load_words<float>(from + done)));
            const Channels<false> rest{count - done};
            if (rest.count > 0)
                rest.write(to + done, 1, apply_epilogue<float>(epilogue, rest.read<float>(from + done, 1)));
        }
    }

    // Function objects, since a lambda would not have the enclosing instruction set.
    struct Transposing {
        const In* in;
        In* buffer;
        Plane plane;
        void operator()(std::int64_t from, std::int64_t to) const { transpose_plane(in + from, buffer + to, plane); }
    };

    struct Writing {
        const In* source;
        Out* out;
        int count;
        bool streams;
        const FunctorBytes& functor;
        void operator()(std::int64_t from, std::int64_t to) const {
            write_run(source + from, out + to, count, streams, functor);
        }
    };

    [[gnu::flatten]] static void run(const PermuteGeometry& permute, int input_axis, const PermuteTile& tile,
                                     const FunctorBytes& functor) {
        const PermuteAxes& axes = permute.axes;
        const Box& sides = tile.sides;
        const auto* const in = reinterpret_cast<const In*>(tile.in);
        auto* const out = reinterpret_cast<Out*>(tile.out);
        const int rank = static_cast<int>(axes.size());
        if (axes[0].in_stride == 1 && axes[0].out_stride == 1) {
            Loops rows;
            for (int i = 1; i < rank; ++i) rows.add(sides[i], axes[i].in_stride, axes[i].out_stride);
            rows.run(Writing{in, out, sides[0], tile.streams, functor});
            return finish_streams();
        }

        alignas(cache_line_bytes) In buffer[capacity];
        Loops planes, runs;
        Plane plane{sides[0], 1, axes[0].in_stride, 0, 0};
        int run_length = 1;
        for (int i = 0, packed = 1; i < rank; packed *= sides[i++]) {
            if (i > 0 && i == input_axis) plane = {sides[0], sides[i], axes[0].in_stride, axes[i].in_stride, packed};
            if (i > 0 && i != input_axis) planes.add(sides[i], axes[i].in_stride, packed);
            if (run_length == packed && axes[i].out_stride == packed) {
                run_length *= sides[i];
            } else {
                runs.add(sides[i], packed, axes[i].out_stride);
            }
        }
        planes.run(Transposing{in, buffer, plane});
        runs.run(Writing{buffer, out, run_length, tile.streams, functor});
        finish_streams();
    }
};

struct PermuteKernels {
    template <class Spec>
    using Kernel = PermuteKernel<Spec>;
};
