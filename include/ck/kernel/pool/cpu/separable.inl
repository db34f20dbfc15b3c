// Pooling of a stretch of one row in two passes, for the enclosing instruction set. See instruction_sets.hpp.
//
// The first pass reduces the rows of the source element by element, whatever the layout, into a line that stays in L1.
// The second reduces along that line.

template <class Spec, bool PropagatesNan>
struct SeparablePasses {
    using Element = typename Spec::Element;
    using Floats = Vec<float>;
    static constexpr int width = lanes<float>, rows_at_once = 4;
    static constexpr bool is_forward = Spec::is_forward;
    static constexpr float neutral = Spec::is_max ? Spec::lowest : is_forward ? -0.0F : 0.0F;

    template <class T>
    [[gnu::always_inline]] static T reduced(T value, T tap) {
        if constexpr (!Spec::is_max) {
            return value + tap;
        } else if constexpr (!PropagatesNan) {
            return tap > value ? tap : value;
        } else if constexpr (std::is_same_v<T, float>) {
            return larger_or_nan(value, tap);
        } else {
            using Bits = Vec<std::int32_t>;
            // All bits set are a NaN, which no later tap exceeds.
            // NOLINTNEXTLINE(misc-redundant-expression): std::isnan takes no vector
            return reinterpret_cast<T>(reinterpret_cast<Bits>(tap > value ? tap : value) | (tap != tap));
        }
    }

    /// The first tap can stand for the neutral value, unless a NaN must lose or a -0 become +0.
    template <class T>
    [[gnu::always_inline]] static T started(T tap) {
        return (Spec::is_max ? PropagatesNan : is_forward) ? tap : reduced(neutral - T{}, tap);
    }

    struct SourceRows {
        const Element* firsts[rows_at_once];
        float weights[rows_at_once];
    };

    template <int Rows, bool Continues>
    static void reduce_rows(const SourceRows rows, int length, std::ptrdiff_t ahead, float* line) {
        const auto reduce_at = [&](int at, auto part) __attribute__((always_inline)) {
            Floats value = Continues ? load<Floats>(line + at) : Floats{};
#pragma GCC unroll 4
            for (int row = 0; row < Rows; ++row) {
                const Floats tap = part.template read<float>(rows.firsts[row] + at, 1);
                if constexpr (is_forward) {
                    value = row == 0 && !Continues ? started(tap) : reduced(value, tap);
                } else {
                    value = multiply_add(tap, broadcast(rows.weights[row]), value);
                }
            }
            store(line + at, value);
        };
        constexpr int per_line = larger<int>(cache_line_bytes / sizeof(Element), width);
        int at = 0;
        for (; at + per_line <= length; at += per_line) {
#pragma GCC unroll 4
            for (int row = 0; row < Rows; ++row) __builtin_prefetch(rows.firsts[row] + at + ahead, 0, 2);
#pragma GCC unroll 8
            for (int i = 0; i < per_line; i += width) reduce_at(at + i, Channels<true>{});
        }
        for (; at + width <= length; at += width) reduce_at(at, Channels<true>{});
        if (at < length) reduce_at(at, Channels<false>{length - at});
    }

    /// The targets along D or H that this one depends on.
    static Range steps_of(const AxisWalk& axis, int target) {
        return is_forward ? axis.taps(target) : axis.windows_over(target);
    }

    static void reduce_down(const SeparablePool& task, const PixelRun& run, Range columns, float* line) {
        const BoundPool& pool = task.pool;
        const int length = columns.size() * task.channels;
        const Element* const first = static_cast<const Element*>(pool.from) + run.image * task.source.image +
                                     std::int64_t{columns.first} * task.channels;
        SourceRows rows{};
        int waiting = 0;
        bool continues = false;
        const auto flush = [&] {
            constexpr auto by_count = []<bool Continues> {
                return std::array{reduce_rows<1, Continues>, reduce_rows<2, Continues>, reduce_rows<3, Continues>,
                                  reduce_rows<4, Continues>};
            };
            static constexpr std::array kernels {
                by_count.template operator()<false>(),
                by_count.template operator()<true>()
            };
            kernels[continues][waiting - 1](rows, length, 1024 / sizeof(Element), line);
            waiting = 0;
            continues = true;
        };
        const Range ds = steps_of(pool.walk.d, run.d), hs = steps_of(pool.walk.h, run.h);
        for (int d = ds.first; d < ds.end; ++d) {
            for (int h = hs.first; h < hs.end; ++h) {
                rows.firsts[waiting] = first + (is_forward ? pool.walk.d.position(run.d, d) : d) * task.source.plane +
                                       (is_forward ? pool.walk.h.position(run.h, h) : h) * task.source.row;
                if (!is_forward)
                    rows.weights[waiting] = pool.weight<float>(pool.walk.d, d) * pool.weight<float>(pool.walk.h, h);
                if (++waiting == rows_at_once) flush();
            }
        }
        if (waiting > 0) flush();
        if (!continues) std::fill_n(line, length, neutral);
        for (int column = columns.first; !is_forward && !pool.divisor_is_constant && column < columns.end; ++column) {
            const auto weight = pool.weight<float>(pool.walk.w, column);
            for (int i = 0; i < task.channels; ++i) line[(column - columns.first) * task.channels + i] *= weight;
        }
    }

    /// The taps of some neighbouring elements of the target.
    struct Taps {
        const float* first;
        int count, step;
        float divisor;
    };

    template <class T>
    [[gnu::always_inline]] static T finished(T value, float divisor) {
        if constexpr (Spec::is_max) return value;
        return needs_true_division<Spec::type> ? value / divisor : value * (1 / divisor);
    }

    template <int Vectors>
    [[gnu::always_inline]] static void reduce_vectors(const Taps& taps, int at, Element* to) {
        Floats values[Vectors];
        const float* tap = taps.first + at;
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) values[v] = load<Floats>(tap + v * width);
        for (int left = taps.count - 1; left > 0; --left) {
            tap += taps.step;
#pragma GCC unroll 8
            for (int v = 0; v < Vectors; ++v) values[v] = reduced(values[v], load<Floats>(tap + v * width));
        }
        for (std::size_t byte = 0; byte < Vectors * width * sizeof(Element); byte += cache_line_bytes)
            __builtin_prefetch(reinterpret_cast<std::byte*>(to + at) + byte + 1024);
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v)
            Channels<true>{}.write(to + at + v * width, 1, finished(values[v], taps.divisor));
    }

    [[gnu::always_inline]] static void reduce_across(const Taps& taps, int length, Element* to) {
        if (taps.count == 0) return static_cast<void>(std::fill_n(to, length, Element{}));
        for (int at = 0; length < width && at < length; ++at) {
            float value = taps.first[at];
            for (int tap = 1; tap < taps.count; ++tap) value = reduced(value, taps.first[at + tap * taps.step]);
            to[at] = narrow<Spec::type>(finished(value, taps.divisor));
        }
        if (length < width) return;
        int at = 0;
        for (; at + 8 * width <= length; at += 8 * width) reduce_vectors<8>(taps, at, to);
        // The last vector may overlap the one before.
        for (; at < length; at += width) reduce_vectors<1>(taps, smaller(at, length - width), to);
    }

    static void run(const SeparablePool& task, const PixelRun& run) {
        const BoundPool& pool = task.pool;
        const AxisWalk axis = pool.walk.w;
        const int channels = task.channels;
        alignas(cache_line_bytes) float line[separable_line_floats + width];
        const Range columns = axis.sources_within<is_forward>(run.w);
        if (columns.size() > 0) reduce_down(task, run, columns, line);

        Element* const row = static_cast<Element*>(pool.to) + run.image * task.target.image +
                             run.d * task.target.plane + run.h * task.target.row;
        const bool divisors_differ = is_forward && !Spec::is_max && !pool.divisor_is_constant;
        const auto constant_divisor = static_cast<float>(pool.final_divisor());
        // With a stride of 1, whole windows are as far apart in the line as in the target, and so form one run.
        const int reach = (axis.window - 1) * axis.dilation;
        const int whole_end =
            axis.stride > 1 || axis.is_adaptive
                ? 0
                : smaller(run.w.end, is_forward ? axis.input + axis.left_pad - reach : axis.output - axis.left_pad);
        for (int column = run.w.first; column < run.w.end;) {
            const Range steps = steps_of(axis, column);
            const int first = is_forward ? axis.position(column, steps.first) : steps.first;
            const int count = steps.size() == axis.window ? larger(whole_end - column, 1) : 1;
            const Taps taps{
                line + (steps.size() > 0 ? (first - columns.first) * channels : 0), larger(steps.size(), 0),
                steps.size() > 1 ? axis.dilation * channels : 0,
                divisors_differ ? static_cast<float>(pool.divisor({run.d, run.h, column})) : constant_divisor};
            reduce_across(taps, count * channels, row + std::int64_t{column} * channels);
            column += count;
        }
    }
};

template <class Spec>
struct SeparableRun {
    static constexpr int width = lanes<float>;

    static void run(const SeparablePool& task, const PixelRun& pixels) {
        if constexpr (Spec::is_max) {
            if (task.pool.propagates_nan) return SeparablePasses<Spec, true>::run(task, pixels);
        }
        SeparablePasses<Spec, false>::run(task, pixels);
    }
};

struct SeparableKernels {
    template <class Spec>
    using Kernel = SeparableRun<Spec>;
};
