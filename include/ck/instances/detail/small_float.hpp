// Conversions between float and the 16-bit and 8-bit formats, in integer arithmetic that works on host and device.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "ck/instances/data_type.hpp"

namespace ck::detail {

// NOLINTBEGIN(bugprone-sizeof-expression): either may be a pointer.
template <class To, class From>
CK_HOST_DEVICE inline To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof(To));
    return to;
}
// NOLINTEND(bugprone-sizeof-expression)

template <class Integer>
inline constexpr Integer largest_of = std::numeric_limits<Integer>::max();

/// The value without its fraction, or the nearest that `Integer` can hold. A NaN gives 0.
template <class Integer, class Value>
CK_HOST_DEVICE inline Integer saturated(Value value) {
    constexpr Integer largest = largest_of<Integer>, lowest = std::is_signed_v<Integer> ? -largest - 1 : 0;
    if constexpr (std::is_floating_point_v<Value>) {
        if (value >= static_cast<Value>(largest)) return largest;
        if (value > static_cast<Value>(lowest)) return static_cast<Integer>(value);
        return value < 0 ? lowest : 0;
    } else if constexpr (sizeof(Value) <= sizeof(Integer)) {
        return static_cast<Integer>(value);
    } else {
        return static_cast<Integer>(value > largest ? largest : value < lowest ? lowest : value);
    }
}

CK_HOST_DEVICE inline float bf16_to_float(std::uint16_t bits) { return bit_cast<float>(std::uint32_t{bits} << 16); }

/// Rounds to nearest, ties to even.
CK_HOST_DEVICE inline std::uint16_t float_to_bf16(float value) {
    const auto bits = bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>((is_nan ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16) & 1)) >> 16);
}

/// f16 or one of the 8-bit formats.
template <DataType Type>
struct SmallFloat {
    static constexpr bool is_half = Type == DataType::f16;
    static constexpr bool is_fnuz = Type == DataType::f8_fnuz || Type == DataType::bf8_fnuz;
    static constexpr bool has_infinity = is_half || Type == DataType::bf8_ocp;
    static constexpr int mantissa_bits = is_half ? 10 : Type == DataType::f8_ocp || Type == DataType::f8_fnuz ? 3 : 2;
    static constexpr int exponent_bits = 8 * size_of(Type) - 1 - mantissa_bits;
    static constexpr int bias = (1 << (exponent_bits - 1)) - (is_fnuz ? 0 : 1);

    static constexpr std::uint32_t sign_bit = 1U << (exponent_bits + mantissa_bits);
    static constexpr std::uint32_t infinity = sign_bit - (1U << mantissa_bits);
    static constexpr std::uint32_t nan = is_fnuz ? sign_bit : sign_bit - 1;
    static constexpr std::uint32_t largest = has_infinity ? infinity - 1 : is_fnuz ? sign_bit - 1 : sign_bit - 2;

    static constexpr int dropped_bits = 23 - mantissa_bits;
    static constexpr std::uint32_t rebias = std::uint32_t{127 - bias} << 23;
    // The float whose last mantissa bit is worth this format's smallest subnormal.
    static constexpr std::uint32_t subnormal_anchor = std::uint32_t{127 + 1 - bias + dropped_bits} << 23;

    CK_HOST_DEVICE static float decode(std::uint32_t bits) {
        const std::uint32_t magnitude = bits & (sign_bit - 1);
        std::uint32_t result = (magnitude << dropped_bits) + rebias;
        if (magnitude < (1U << mantissa_bits)) {
            result = bit_cast<std::uint32_t>(bit_cast<float>(subnormal_anchor + magnitude) -
                                             bit_cast<float>(std::uint32_t{subnormal_anchor}));
        }
        if (magnitude > largest) result = has_infinity && magnitude == infinity ? 0x7f800000U : 0x7fc00000U;
        if (is_fnuz && bits == nan) result = 0x7fc00000U;
        return bit_cast<float>(result | ((bits & sign_bit) != 0 ? 0x80000000U : 0));
    }

    /// Rounds to nearest, ties to even. Past the largest value f16 gives infinity and the 8-bit formats saturate.
    CK_HOST_DEVICE static std::uint32_t encode(float value) {
        const auto bits = bit_cast<std::uint32_t>(value);
        const std::uint32_t magnitude = bits & 0x7fffffffU;
        const std::uint32_t sign = bits != magnitude ? sign_bit : 0;
        if (magnitude > 0x7f800000U) return nan;
        if (magnitude == 0x7f800000U) return has_infinity ? sign | infinity : nan;

        std::uint32_t result = 0;
        if (magnitude < rebias + (1U << 23)) {
            const float anchored = bit_cast<float>(magnitude) + bit_cast<float>(std::uint32_t{subnormal_anchor});
            result = bit_cast<std::uint32_t>(anchored) - subnormal_anchor;
        } else {
            const std::uint32_t just_under_half = (1U << (dropped_bits - 1)) - 1;
            result = (magnitude - rebias + just_under_half + ((magnitude >> dropped_bits) & 1)) >> dropped_bits;
        }
        if (result > largest) result = is_half ? infinity : largest;
        return is_fnuz && result == 0 ? 0 : sign | result;
    }
};

}  // namespace ck::detail
