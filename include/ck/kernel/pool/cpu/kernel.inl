// Pooling of a run of pixels, for the enclosing instruction set. See instruction_sets.hpp.
//
// Several vectors of channels share each walk over the taps, which also hides the latency of each.

using Ints = Vec<std::int32_t>;

[[gnu::always_inline]] inline Ints lane_numbers() {
    Ints numbers{};
    for (int i = 0; i < lanes<float>; ++i) numbers[i] = i;
    return numbers;
}

template <class Spec>
struct PoolRun {
    using Element = typename Spec::Element;
    static constexpr int width = lanes<float>;

    using Real = typename Spec::Real;
    /// With doubles it fills two registers, and so is only ever passed by reference.
    using Reals = Vector<Real, width * sizeof(Real)>;

    static constexpr bool numbers_pixels = sizeof(typename Spec::Index) > sizeof(int);

    struct Taps {
        Range d, h, w;
    };

    [[gnu::always_inline]] static Vec<float> divided(const Reals& sums, int divisor) {
        const auto whole = static_cast<Real>(divisor);
        if constexpr (std::is_same_v<Real, float>) {
            return needs_true_division<Spec::out_type> ? sums / whole : sums * (1 / whole);
        } else if constexpr (is_integer<Spec::out_type>) {
            // Both directions are tried, since comparing such wide vectors would be done lane by lane.
            const Reals means = sums * (1 / whole);
            const Ints up = __builtin_convertvector(means + truncation_margin, Ints),
                       down = __builtin_convertvector(means - truncation_margin, Ints);
            return __builtin_convertvector(up > 0 ? up : down, Vec<float>);
        } else {
            return __builtin_convertvector(sums * (1 / whole), Vec<float>);
        }
    }

    /// A large window reads too many streams for the processor to follow.
    template <int Vectors, class T>
    [[gnu::always_inline]] static void prefetch_after(const T* first) {
        constexpr int bytes = Vectors * width * sizeof(T), ahead = 512;
        for (int byte = 0; byte < bytes; byte += cache_line_bytes)
            __builtin_prefetch(reinterpret_cast<const std::byte*>(first) + ahead + byte);
    }

    template <int Vectors, bool PropagatesNan, bool IsWhole>
    [[gnu::always_inline]] static void forward(const BoundPool& pool, std::int64_t image, Spatial out, const Taps& taps,
                                               int channel, Channels<IsWhole> channels) {
        const WindowWalk& walk = pool.walk;
        const auto pixel_of = [&](int z, int y, int x) {
            return offset_of(pool.x,
                             Spatial{walk.d.position(out.d, z), walk.h.position(out.h, y), walk.w.position(out.w, x)});
        };
        const std::int64_t first = image * pool.x.n + std::int64_t{channel} * pool.x.c;
        const Element* const input = static_cast<const Element*>(pool.from) + first;
        const std::int64_t step = std::int64_t{walk.w.dilation} * pool.x.spatial[2];
        Reals values[Vectors];
        Ints pixels[Vectors];
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) {
            values[v] = Reals{} + (Spec::is_max ? Spec::lowest : 0);
            pixels[v] = broadcast(pixel_of(taps.d.first, taps.h.first, taps.w.first));
        }
        for (int z = taps.d.first; z < taps.d.end; ++z) {
            for (int y = taps.h.first; y < taps.h.end; ++y) {
                std::int64_t pixel = pixel_of(z, y, taps.w.first);
                for (int x = taps.w.first; x < taps.w.end; ++x, pixel += step) {
                    if (Vectors > 1) prefetch_after<Vectors>(input + pixel);
#pragma GCC unroll 8
                    for (int v = 0; v < Vectors; ++v) {
                        const Vec<float> tap = channels.template read<float>(input + pixel + v * width, pool.x.c);
                        if constexpr (Spec::is_max) {
                            take_larger<PropagatesNan>(values[v], pixels[v], tap, static_cast<int>(pixel));
                        } else {
                            values[v] += __builtin_convertvector(tap, Reals);
                        }
                    }
                }
            }
        }
        const std::int64_t place = image * pool.y.n + offset_of(pool.y, out) + std::int64_t{channel} * pool.y.c;
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) {
            const Vec<float> result =
                Spec::is_max ? __builtin_convertvector(values[v], Vec<float>) : divided(values[v], pool.divisor(out));
            channels.write(static_cast<element_t<Spec::out_type>*>(pool.to) + place + v * width, pool.y.c, result);
            if constexpr (Spec::has_indices) {
                auto* const indices = static_cast<typename Spec::Index*>(pool.indices) + place + v * width;
                if constexpr (numbers_pixels) {
                    const Ints numbers = pixel_numbers(pixels[v], pool.pixel_pitch.divisor());
                    for (int i = 0; i < (IsWhole ? width : channels.count); ++i)
                        indices[std::int64_t{i} * pool.y.c] = numbers[i];
                } else {
                    channels.write(indices, pool.y.c, indices_of(pixels[v], first + v * width, pool.x.c));
                }
            }
        }
    }

    template <bool PropagatesNan>
    [[gnu::always_inline]] static void take_larger(Vec<float>& value, Ints& pixel, Vec<float> tap, int tap_pixel) {
        // NOLINTNEXTLINE(misc-redundant-expression): std::isnan takes no vector
        const Ints is_nan = PropagatesNan ? tap != tap : Ints{};
        if constexpr (Spec::has_indices) pixel = ((tap > value) | is_nan) ? broadcast(tap_pixel) : pixel;
        // All bits set are a NaN, which no later tap exceeds.
        value = reinterpret_cast<Vec<float>>(reinterpret_cast<Ints>(tap > value ? tap : value) | is_nan);
    }

    /// The offsets are whole multiples of the pitch.
    [[gnu::always_inline]] static Ints pixel_numbers(Ints offsets, int pitch) {
        using Doubles = Vector<double, width * sizeof(double)>;
        return __builtin_convertvector(__builtin_convertvector(offsets, Doubles) * (1.0 / pitch) + 0.5, Ints);
    }

    /// Of an i64, the low half.
    template <bool IsWhole>
    [[gnu::always_inline]] static Ints read_indices(const BoundPool& pool, std::int64_t place,
                                                    Channels<IsWhole> channels) {
        const auto* const from = static_cast<const typename Spec::Index*>(pool.indices) + place;
        if constexpr (!numbers_pixels) {
            return channels.template read<std::int32_t>(from, pool.y.c);
        } else {
            Vector<std::int64_t, width * sizeof(std::int64_t)> wide{};
            if constexpr (IsWhole) std::memcpy(&wide, from, sizeof(wide));
            for (int i = 0; !IsWhole && i < channels.count; ++i) wide[i] = from[std::int64_t{i} * pool.y.c];
            return __builtin_convertvector(wide, Ints);
        }
    }

    /// Lanes past the last channel may wrap round.
    [[gnu::always_inline]] static Ints indices_of(Ints pixels, std::int64_t first, int stride) {
        using Bits = Vec<std::uint32_t>;
        return reinterpret_cast<Ints>(reinterpret_cast<Bits>(pixels) + static_cast<std::uint32_t>(first) +
                                      reinterpret_cast<Bits>(lane_numbers()) * static_cast<std::uint32_t>(stride));
    }

    template <int Vectors, bool IsDilated, bool IsWhole>
    [[gnu::always_inline]] static void backward(const BoundPool& pool, std::int64_t image, Spatial in,
                                                const Taps& windows, int channel, Channels<IsWhole> channels) {
        const WindowWalk& walk = pool.walk;
        const std::int64_t place = image * pool.x.n + offset_of(pool.x, in) + std::int64_t{channel} * pool.x.c;
        const std::int64_t first = image * pool.y.n + std::int64_t{channel} * pool.y.c;
        Reals sums[Vectors];
#pragma GCC unroll 8
        for (Reals& sum : sums) sum = Reals{};
        const Ints own_indices = numbers_pixels ? broadcast((in.d * walk.h.input + in.h) * walk.w.input + in.w)
                                                : indices_of(Ints{}, place, pool.x.c);
        for (int d = windows.d.first; d < windows.d.end; ++d) {
            for (int h = windows.h.first; h < windows.h.end; ++h) {
                if (IsDilated && (walk.d.tap_at(d, in.d) | walk.h.tap_at(h, in.h)) < 0) continue;
                std::int64_t window =
                    first + offset_of(pool.y, Spatial{d, h, windows.w.first < windows.w.end ? windows.w.first : 0});
                for (int w = windows.w.first; w < windows.w.end; ++w, window += pool.y.spatial[2]) {
                    if (IsDilated && walk.w.tap_at(w, in.w) < 0) continue;
                    const Real weight = Spec::is_max ? 1 : pool.weight<Real>({d, h, w});
#pragma GCC unroll 8
                    for (int v = 0; v < Vectors; ++v) {
                        const auto gradient = channels.template read<float>(
                            static_cast<const Element*>(pool.from) + window + v * width, pool.y.c);
                        if constexpr (Spec::is_max) {
                            const Ints winners = read_indices(pool, window + v * width, channels);
                            sums[v] += reinterpret_cast<Vec<float>>(
                                reinterpret_cast<Ints>(gradient) &
                                (winners == own_indices + (numbers_pixels ? 0 : v * width)));
                        } else {
                            if constexpr (std::is_same_v<Real, float>) {
                                sums[v] = multiply_add(gradient, broadcast(weight), sums[v]);
                            } else {
                                sums[v] += __builtin_convertvector(gradient, Reals) * weight;
                            }
                        }
                    }
                }
            }
        }
        if (Vectors > 1) prefetch_after<Vectors>(static_cast<Element*>(pool.to) + place);
#pragma GCC unroll 8
        for (int v = 0; v < Vectors; ++v) {
            channels.write(
                static_cast<Element*>(pool.to) + place + v * width, pool.x.c,
                Spec::is_max ? __builtin_convertvector(sums[v], Vec<float>) : divided(sums[v], pool.final_divisor()));
        }
    }

    /// The rule is forward that NaN propagates, and backward that windows are dilated.
    template <int Vectors, bool HasRule, bool IsWhole>
    [[gnu::always_inline]] static void compute(const BoundPool& pool, std::int64_t image, Spatial at, const Taps& taps,
                                               int channel, Channels<IsWhole> channels) {
        if constexpr (Spec::is_forward) {
            forward<Vectors, HasRule>(pool, image, at, taps, channel, channels);
        } else {
            backward<Vectors, HasRule>(pool, image, at, taps, channel, channels);
        }
    }

    /// The problem is a copy, which stores to the output cannot change.
    template <bool HasRule>
    static void walk_run(const BoundPool pool, const PixelRun run, int count) {
        const auto range_of = [](const AxisWalk& axis, int at) {
            return Spec::is_forward ? axis.taps(at) : axis.windows_over(at);
        };
        const int whole = pool.x.c == 1 && pool.y.c == 1 ? count : 0;
        Taps taps{range_of(pool.walk.d, run.d), range_of(pool.walk.h, run.h), {}};
        for (Spatial at{run.d, run.h, run.w.first}; at.w < run.w.end; ++at.w) {
            taps.w = range_of(pool.walk.w, at.w);
            int channel = 0;
            // Indices would not fit in the registers.
            for (; !(Spec::has_indices && Spec::is_forward) && sizeof(Real) == 4 && whole - channel >= 8 * width;
                 channel += 8 * width)
                compute<8, HasRule>(pool, run.image, at, taps, channel, Channels<true>{});
            for (; whole - channel >= 4 * width; channel += 4 * width)
                compute<4, HasRule>(pool, run.image, at, taps, channel, Channels<true>{});
            for (; whole - channel >= width; channel += width)
                compute<1, HasRule>(pool, run.image, at, taps, channel, Channels<true>{});
            for (; channel < count; channel += smaller(count - channel, width)) {
                compute<1, HasRule>(pool, run.image, at, taps, channel,
                                    Channels<false>{smaller(count - channel, width)});
            }
        }
    }

    static void run(const BoundPool& pool, const PixelRun& pixels, int channels) {
        if constexpr (Spec::is_forward && Spec::is_max && !is_integer<Spec::type>) {
            if (pool.propagates_nan) return walk_run<true>(pool, pixels, channels);
        }
        if constexpr (!Spec::is_forward) {
            if (pool.walk.d.dilation > 1 || pool.walk.h.dilation > 1 || pool.walk.w.dilation > 1)
                return walk_run<true>(pool, pixels, channels);
        }
        walk_run<false>(pool, pixels, channels);
    }
};

struct PoolKernels {
    template <class Spec>
    using Kernel = PoolRun<Spec>;
};
