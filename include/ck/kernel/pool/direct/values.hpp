// What a GPU thread keeps for a vector of channels of one output, forward and backward.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/pool/spec.hpp"

namespace ck::detail::direct {

struct PoolConfig {
    /// Channels of one thread.
    int vector;
    /// If not 0, the length and the stride of the window along H and W. The loops over those are then unrolled.
    int window = 0;
    int stride = 0;
    /// With such a window, a thread takes this many below one another, and loads what they share once.
    int rows = 1;
    /// Without, this many threads share a window, forward.
    int slices = 1;
    /// Blocks that must fit on one NVIDIA multiprocessor. Without this limit a strip takes up to 255 registers.
    int blocks = 1;
    /// If not 0, an average with a stride of 1 slides down a strip of up to `rows`, and loads this many rows at a time.
    int slide = 0;
    int threads = slices > 1 ? 256 : 128;
    /// Items that a thread takes in turn, and taps that it loads at once.
    int turns = 1;
    int in_flight = 8;
};

/// Strips load from the nearest pixel in place of one that does not exist, since a load without a condition needs far
/// fewer instructions. A maximum is not changed by seeing a tap twice.
CK_DEVICE int nearest(int position, int length) { return smaller(larger(position, 0), length - 1); }

template <class Real>
struct Divisor {
    Real whole, reciprocal;

    explicit CK_HOST_DEVICE Divisor(int number) : whole(static_cast<Real>(number)), reciprocal(1 / whole) {}

    /// One step of Newton's method rounds as a division would, without its branches. An infinity has no remainder.
    template <DataType Type>
    CK_DEVICE float quotient(float value) const {
        const float guess = value * reciprocal;
        if (!needs_true_division<Type>) return guess;
        const float remainder = fmaf(-guess, whole, value);
        return fabsf(remainder) > 0 ? fmaf(remainder, reciprocal, guess) : guess;
    }
};

/// The pack of `Type` whose element i is value_at(i) / divisor. An integer drops its fraction.
template <DataType Type, int Width, class ValueAt, class Real>
CK_DEVICE auto divided(ValueAt value_at, Divisor<Real> divisor) {
    return round_to_pack<Type, Width>([&](int i) {
        if constexpr (std::is_same_v<Real, double>) {
            const double mean = value_at(i) * divisor.reciprocal;
            return static_cast<sum_t<Type>>(is_integer<Type> ? mean + copysign(truncation_margin, mean) : mean);
        } else {
            return static_cast<sum_t<Type>>(divisor.template quotient<Type>(value_at(i)));
        }
    });
}

template <DataType Type, int Width, class ValueAt>
CK_DEVICE auto divided(ValueAt value_at, int divisor) {
    return divided<Type, Width>(value_at, Divisor<decltype(value_at(0))>(divisor));
}

/// The maximum or the sum of the taps seen so far. They must come in order, since the first of equals wins.
template <class Spec, bool PropagatesNan>
struct FloatWindowValue {
    static constexpr int width = Spec::config.vector;
    using Values = Pack<typename Spec::Element, width>;
    using Real = typename Spec::Real;
    // Unlike adding +0, adding -0 changes nothing, so the compiler drops it.
    static constexpr float neutral = Spec::is_max ? Spec::lowest : -0.0F;

    Real values[width];
    int pixels[Spec::has_indices ? width : 1];  // offsets within the image

    /// A tap of these changes nothing.
    static CK_DEVICE Values padding() {
        return round_to_pack<Spec::type, width>([](int) { return static_cast<sum_t<Spec::type>>(neutral); });
    }

    /// `first_pixel` is that of the first tap that meets the input.
    CK_DEVICE void start(int first_pixel) {
        CK_UNROLL
        for (Real& value : values) value = neutral;
        CK_UNROLL
        for (int& pixel : pixels) pixel = first_pixel;
    }

    CK_DEVICE void take(const Values& tap, int pixel) {
        CK_UNROLL
        for (int i = 0; i < width; ++i) take(i, static_cast<Real>(widen(tap[i])), pixel);
    }

    CK_DEVICE void take(const FloatWindowValue& later) {
        CK_UNROLL
        for (int i = 0; i < width; ++i) take(i, later.values[i], later.pixels[Spec::has_indices ? i : 0]);
    }

    CK_DEVICE void write(const BoundPool& pool, std::int64_t image, Spatial out, int channel) const {
        const std::int64_t place = place_in(pool.y, image, out, channel);
        auto* const to = gpu::as_global(static_cast<element_t<Spec::out_type>*>(pool.to)) + place;
        if constexpr (Spec::is_max) {
            round_to_pack<Spec::out_type, width>([&](int i) {
                return static_cast<sum_t<Spec::out_type>>(values[i]);
            }).store(to);
        } else {
            divided<Spec::out_type, width>([&](int i) { return values[i]; }, pool.divisor(out)).store(to);
        }
        if constexpr (Spec::has_indices) {
            const int first = static_cast<int>(image * pool.x.n) + channel * pool.x.c;
            using Index = typename Spec::Index;
            Pack<Index, width>::of([&](int i) {
                return pool.index_of<Index>(first + pixels[i] + i);
            }).store(gpu::as_global(static_cast<Index*>(pool.indices)) + place);
        }
    }

private:
    CK_DEVICE void take(int i, Real value, [[maybe_unused]] int pixel) {
        if constexpr (Spec::is_max && PropagatesNan && !Spec::has_indices) {
            values[i] = larger_or_nan(values[i], value);
        } else if constexpr (Spec::is_max) {
            // NOLINTNEXTLINE(misc-redundant-expression): it is a test for NaN
            const bool wins = value > values[i] || (PropagatesNan && value != value);
            values[i] = wins ? value : values[i];
            if constexpr (Spec::has_indices) pixels[i] = wins ? pixel : pixels[i];
        } else {
            values[i] += value;
        }
    }
};

/// The same for a maximum of 16-bit floats without its index, which NVIDIA finds two at a time.
template <class Spec, bool PropagatesNan>
struct PairedMaximum {
    static constexpr int width = Spec::config.vector;
    using Values = Pack<typename Spec::Element, width>;

    Values values;

    static CK_DEVICE Values padding() { return FloatWindowValue<Spec, PropagatesNan>::padding(); }
    CK_DEVICE void start(int) { values = padding(); }
    CK_DEVICE void take(const PairedMaximum& later) { take(later.values, 0); }

    CK_DEVICE void take(const Values& tap, int) {
        CK_UNROLL
        for (int i = 0; i < width / 2; ++i)
            values.words[i] = larger_pair<Spec::type, PropagatesNan>(values.words[i], tap.words[i]);
    }

    CK_DEVICE void write(const BoundPool& pool, std::int64_t image, Spatial out, int channel) const {
        values.store(gpu::as_global(static_cast<typename Spec::Element*>(pool.to)) +
                     place_in(pool.y, image, out, channel));
    }
};

template <class Spec, bool PropagatesNan>
using WindowValue =
    std::conditional_t<gpu::compiling_for<gpu::Architecture::nvidia> && Spec::is_max && !Spec::has_indices &&
                           size_of(Spec::type) == 2 && Spec::out_type == Spec::type && Spec::config.vector % 2 == 0,
                       PairedMaximum<Spec, PropagatesNan>, FloatWindowValue<Spec, PropagatesNan>>;

/// The gradient of one window.
template <class Spec>
struct WindowGradient {
    static constexpr int width = Spec::config.vector;

    Pack<typename Spec::Element, width> values{};
    Pack<typename Spec::Index, Spec::is_max ? width : 1> indices{};

    /// `first` is the place of the image's first pixel, and `pixel` the offset from there.
    CK_DEVICE void load(const BoundPool& pool, std::int64_t first, unsigned pixel) {
        values = values.load(gpu::as_global(static_cast<const typename Spec::Element*>(pool.from) + first) + pixel);
        if constexpr (Spec::is_max)
            indices =
                indices.load(gpu::as_global(static_cast<const typename Spec::Index*>(pool.indices) + first) + pixel);
    }
};

/// The gradient of one input.
template <class Spec>
struct InputGradient {
    static constexpr int width = Spec::config.vector;
    using Real = typename Spec::Real;

    Real sums[width] = {};

    /// For a maximum. `index` is the one that names this input, in its first channel.
    CK_DEVICE void take_if_chosen(const WindowGradient<Spec>& window, std::uint32_t index) {
        constexpr int channel_step = sizeof(typename Spec::Index) == sizeof(int) ? 1 : 0;
        CK_UNROLL
        for (int i = 0; i < width; ++i) {
            if (static_cast<std::uint32_t>(window.indices[i]) - i * channel_step == index)
                sums[i] += static_cast<Real>(widen(window.values[i]));
        }
    }

    CK_DEVICE void take(const WindowGradient<Spec>& window, Real weight) {
        CK_UNROLL
        for (int i = 0; i < width; ++i) sums[i] += static_cast<Real>(widen(window.values[i])) * weight;
    }

    CK_DEVICE void take(const InputGradient& line, Real weight) {
        CK_UNROLL
        for (int i = 0; i < width; ++i) sums[i] += line.sums[i] * weight;
    }

    CK_DEVICE void write(const BoundPool& pool, std::int64_t place) const {
        divided<Spec::type, width>([&](int i) { return sums[i]; }, Spec::is_max ? 1 : pool.final_divisor())
            .store(gpu::as_global(static_cast<typename Spec::Element*>(pool.to)) + place);
    }
};

}  // namespace ck::detail::direct
