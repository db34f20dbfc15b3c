// Tensor elements as kernels hold them, and their conversion to and from the type in which sums are kept.
#pragma once

#include "ck/instances/detail/small_float.hpp"
#include "ck/kernel/core/common.hpp"

// In the pass for the host too, from which a build learns what a source depends on.
#if defined(__HIP__)
#include "ck/kernel/arch/amd/conversions.hpp"
#endif

namespace ck::detail {

/// A 16-bit or 8-bit float. It has no arithmetic, so it cannot be mistaken for the integer that holds it.
template <DataType Type>
struct Encoded {
    std::conditional_t<size_of(Type) == 2, std::uint16_t, std::uint8_t> bits;
};

using F16 = Encoded<DataType::f16>;
using BF16 = Encoded<DataType::bf16>;

// clang-format off
template <DataType Type> struct ElementOf { using type = Encoded<Type>; };
template <> struct ElementOf<DataType::f32> { using type = float; };
template <> struct ElementOf<DataType::tf32> { using type = float; };
template <> struct ElementOf<DataType::f64> { using type = double; };
template <> struct ElementOf<DataType::i8> { using type = std::int8_t; };
template <> struct ElementOf<DataType::u8> { using type = std::uint8_t; };
template <> struct ElementOf<DataType::i32> { using type = std::int32_t; };
template <> struct ElementOf<DataType::i64> { using type = std::int64_t; };
// clang-format on

template <DataType Type>
using element_t = typename ElementOf<Type>::type;

template <DataType Type>
inline constexpr bool is_integer = std::is_integral_v<element_t<Type>>;

/// The type in which products of `Type` are summed.
template <DataType Type>
using sum_t =
    std::conditional_t<Type == DataType::f64, double, std::conditional_t<is_integer<Type>, std::int32_t, float>>;

/// The type in which sums are added to one another. An i32 would wrap.
template <class Sum>
using total_t = std::conditional_t<std::is_integral_v<Sum>, std::int64_t, Sum>;

template <class Sum>
CK_HOST_DEVICE inline Sum to_sum(total_t<Sum> total) {
    if constexpr (std::is_integral_v<Sum>) {
        return saturated<Sum>(total);
    } else {
        return total;
    }
}

template <class Arithmetic>
CK_HOST_DEVICE inline Arithmetic widen(Arithmetic value) {
    return value;
}

template <DataType Type>
CK_HOST_DEVICE inline float widen(Encoded<Type> value) {
    if constexpr (Type == DataType::bf16) {
        return bf16_to_float(value.bits);
#if defined(__CUDA_ARCH__)
    } else if constexpr (Type == DataType::f16) {
        float result;
        asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
        return result;
#elif defined(__HIP_DEVICE_COMPILE__)
    } else if constexpr (amd::converts<Type>) {
        return amd::widened<Type>(value.bits);
#endif
#if __CUDA_ARCH__ >= 890
    } else if constexpr (Type == DataType::f8_ocp) {
        std::uint32_t pair;
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(std::uint16_t{value.bits}));
        return widen(F16{static_cast<std::uint16_t>(pair)});
#endif
    } else {
        return SmallFloat<Type>::decode(value.bits);
    }
}

/// Floats round to nearest even. An integer drops its fraction and saturates.
template <DataType Type, class Value>
CK_HOST_DEVICE inline element_t<Type> narrow(Value value) {
    using Element = element_t<Type>;
    if constexpr (std::is_integral_v<Element>) {
        return saturated<Element>(value);
    } else if constexpr (std::is_arithmetic_v<Element>) {
        return static_cast<Element>(value);
#if defined(__CUDA_ARCH__)
    } else if constexpr (Type == DataType::f16) {
        Element result;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
        return result;
    } else if constexpr (Type == DataType::bf16) {
        Element result;
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
        return result;
#elif defined(__HIP_DEVICE_COMPILE__)
    } else if constexpr (amd::converts<Type>) {
        return {amd::narrowed<Type>(value)};
#endif
    } else if constexpr (Type == DataType::bf16) {
        return {float_to_bf16(value)};
    } else {
        return {static_cast<decltype(Element::bits)>(SmallFloat<Type>::encode(value))};
    }
}

/// Two 16-bit floats in one word, the first in the low half.
template <DataType Type>
CK_HOST_DEVICE inline std::uint32_t narrow_pair(float first, float second) {
    static_assert(size_of(Type) == 2);
#if defined(__CUDA_ARCH__)
    std::uint32_t pair;
    if constexpr (Type == DataType::f16) {
        asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    } else {
        asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    }
    return pair;
#else
    return narrow<Type>(first).bits | std::uint32_t{narrow<Type>(second).bits} << 16;
#endif
}

/// The same for two 8-bit floats.
template <DataType Type>
CK_HOST_DEVICE inline std::uint16_t narrow_byte_pair(float first, float second) {
#if __CUDA_ARCH__ >= 890
    if constexpr (Type == DataType::f8_ocp) {
        std::uint16_t pair;
        // The instruction would saturate an infinity, which these sums turn into NaN.
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;" : "=h"(pair) : "f"(first + 0 * first), "f"(second + 0 * second));
        return pair;
    } else
#endif
    {
        return static_cast<std::uint16_t>(narrow<Type>(first).bits | narrow<Type>(second).bits << 8);
    }
}

/// The larger, or NaN if either is.
CK_HOST_DEVICE inline float larger_or_nan(float first, float second) {
#if defined(__CUDA_ARCH__)
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(first) : "f"(second));
    return first;
#else
    return second > first || second != second ? second : first;
#endif
}

/// The maxima of two pairs of 16-bit floats. Without `PropagatesNan`, `first` must hold no NaN, and one in `second`
/// loses.
template <DataType Type, bool PropagatesNan>
CK_HOST_DEVICE inline std::uint32_t larger_pair(std::uint32_t first, std::uint32_t second) {
#if defined(__CUDA_ARCH__)
#define CK_MAX(form) asm("max." form " %0, %0, %1;" : "+r"(first) : "r"(second))
    if constexpr (Type == DataType::f16 && PropagatesNan) CK_MAX("NaN.f16x2");
    if constexpr (Type == DataType::f16 && !PropagatesNan) CK_MAX("f16x2");
    if constexpr (Type == DataType::bf16 && PropagatesNan) CK_MAX("NaN.bf16x2");
    if constexpr (Type == DataType::bf16 && !PropagatesNan) CK_MAX("bf16x2");
#undef CK_MAX
    return first;
#else
    const auto half = [&](int shift) {
        const float left = widen(Encoded<Type>{static_cast<std::uint16_t>(first >> shift)}),
                    right = widen(Encoded<Type>{static_cast<std::uint16_t>(second >> shift)});
        return right > left || (PropagatesNan && right != right) ? right : left;
    };
    return narrow_pair<Type>(half(0), half(16));
#endif
}

/// The minima. A NaN wins.
template <DataType Type>
CK_HOST_DEVICE inline std::uint32_t smaller_pair(std::uint32_t first, std::uint32_t second) {
#if defined(__CUDA_ARCH__)
    if constexpr (Type == DataType::f16) asm("min.NaN.f16x2 %0, %0, %1;" : "+r"(first) : "r"(second));
    if constexpr (Type == DataType::bf16) asm("min.NaN.bf16x2 %0, %0, %1;" : "+r"(first) : "r"(second));
    return first;
#else
    constexpr std::uint32_t signs = 0x80008000;
    return larger_pair<Type, true>(first ^ signs, second ^ signs) ^ signs;
#endif
}

}  // namespace ck::detail
