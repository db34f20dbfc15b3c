// The compile-time description of a pooling instance, and the run-time one that every pooling kernel receives.
#pragma once

#include <limits>

#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/instances/pool_indices.hpp"
#include "ck/kernel/core/element.hpp"
#include "ck/kernel/core/window_walk.hpp"

namespace ck::detail {

/// An instance is a struct that derives from this and adds a `label` and its kernel family's `config`.
template <DataType Type, PoolMode Mode, Direction Way, DataType OutType = Type, bool NumbersPixels = false>
struct PoolSpec {
    static constexpr DataType type = Type, out_type = OutType;
    static constexpr bool is_forward = Way == Direction::forward, is_max = Mode != PoolMode::average;
    static constexpr bool has_indices = Mode == PoolMode::max_with_indices || (is_max && !is_forward);
    using Index = std::conditional_t<NumbersPixels, std::int64_t, std::int32_t>;
    using Element = element_t<Type>;
    using Epilogue = epilogue::PassThrough;

    /// An integer average drops its fraction, so a rounding error of f32 could cost it a whole unit.
    using Real = std::conditional_t<is_integer<Type> && !is_max, double, float>;

    /// What a maximum starts from.
    static constexpr float lowest = Type == DataType::i8        ? -128
                                    : Type == DataType::u8      ? 0
                                    : Type == DataType::f8_ocp  ? -448
                                    : Type == DataType::f8_fnuz ? -240
                                                                : -std::numeric_limits<float>::infinity();
    static_assert(Type != DataType::f64 && Type != DataType::i32 && Type != DataType::bf8_fnuz, "pooling works in f32");

    static constexpr Signature signature = [] {
        Signature result = pool_signature(Type, Mode, Way);
        result.out.type = OutType;
        return NumbersPixels ? with_pixel_indices(result) : result;
    }();
};

template <DataType Type>
struct ScatterSpec : PoolSpec<Type, PoolMode::max, Direction::backward> {
    static constexpr Signature signature = scatter_signature(Type);
};

CK_HOST_DEVICE inline std::int64_t place_in(const ImageStrides& strides, std::int64_t image, Spatial at, int channel) {
    return image * strides.n + (offset_of(strides, at) + channel * strides.c);
}

/// A pooling problem with the pointers of one launch.
struct BoundPool {
    const void* from;
    void* to;
    void* indices;
    WindowWalk walk;
    ImageStrides x, y;
    bool propagates_nan, counts_padding;
    /// Every window's divisor is the number of its taps.
    bool divisor_is_constant;
    /// If indices number pixels: from one of x to the next, and those of an image.
    FastDivisor pixel_pitch, pixels;

    BoundPool(const PoolGeometry& pool, const Arguments& arguments)
        : from(arguments.a),
          to(arguments.out),
          indices(arguments.indices),
          walk(pool),
          x(pool.x),
          y(pool.y),
          propagates_nan(pool.shape.propagate_nan),
          counts_padding(pool.shape.count_include_pad),
          divisor_is_constant(is_whole(walk.d) && is_whole(walk.h) && is_whole(walk.w)) {
        if (!has_pixel_indices(pool.signature)) return;
        pixel_pitch = FastDivisor(x.c == 1 ? pool.channels : 1);
        pixels = FastDivisor(walk.d.input * walk.h.input * walk.w.input);
    }

    /// What is stored for a winner at this offset in x.
    template <class Index>
    CK_HOST_DEVICE Index index_of(int offset) const {
        if constexpr (sizeof(Index) == sizeof(int)) return offset;
        return static_cast<std::uint32_t>(pixels.divide(pixel_pitch.divide(offset).quotient).remainder);
    }
    /// The inverse. `first` is the offset of the first pixel in that image and channel.
    template <class Index>
    CK_HOST_DEVICE std::uint32_t winner_of(Index index, std::uint32_t first) const {
        const auto low = static_cast<std::uint32_t>(index);
        return sizeof(Index) == sizeof(int) ? low : first + low * pixel_pitch.divisor();
    }

    CK_HOST_DEVICE int divisor(Spatial out) const {
        if (divisor_is_constant) return walk.tap_count();
        return counted_taps(walk.d, out.d) * counted_taps(walk.h, out.h) * counted_taps(walk.w, out.w);
    }

    // Backward, a constant divisor is applied once to the sum, so that whole results are exact.
    template <class Real>
    CK_HOST_DEVICE Real weight(Spatial out) const {
        return divisor_is_constant ? 1 : 1 / static_cast<Real>(divisor(out));
    }
    /// One axis's factor of that. A window that does not exist gets a finite one.
    template <class Real>
    CK_HOST_DEVICE Real weight(const AxisWalk& axis, int out) const {
        return divisor_is_constant ? 1 : 1 / static_cast<Real>(larger(counted_taps(axis, out), 1));
    }
    CK_HOST_DEVICE int final_divisor() const { return divisor_is_constant ? walk.tap_count() : 1; }

    /// One axis's factor of a window's divisor.
    CK_HOST_DEVICE int counted_taps(const AxisWalk& axis, int out) const {
        return counts_padding ? axis.taps_before(out, axis.input + axis.right_pad) : axis.taps(out).size();
    }

private:
    bool is_whole(const AxisWalk& axis) const {
        return !axis.is_adaptive && counted_taps(axis, 0) == axis.window &&
               counted_taps(axis, axis.output - 1) == axis.window;
    }
};

/// A reciprocal is good enough unless the result is an f32 or is truncated.
template <DataType Out>
inline constexpr bool needs_true_division = Out == DataType::f32 || is_integer<Out>;

/// An average in doubles is moved this far from zero before it drops its fraction. That is more than its error, so a
/// whole number stays whole, and less than one part in the largest divisor.
inline constexpr double truncation_margin = 0x1p-32;

}  // namespace ck::detail
