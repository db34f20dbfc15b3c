// The functor that changes nothing, and the conversions on either side of every functor.
#pragma once

#include "ck/instances/detail/small_float.hpp"
#include "ck/instances/scalars.hpp"

namespace ck::detail {

template <class Scalar>
inline constexpr bool is_float8 = false;
template <DataType Encoding>
inline constexpr bool is_float8<Float8<Encoding>> = true;

/// The value of a scalar in a type that the language can compute with. Halves go by their bits, because nvcc
/// cannot compile device arithmetic on _Float16.
template <class Scalar>
CK_HOST_DEVICE auto arithmetic_value(const Scalar& scalar) {
    if constexpr (std::is_same_v<Scalar, half_t>) {
        return SmallFloat<DataType::f16>::decode(bit_cast<std::uint16_t>(scalar));
    } else if constexpr (std::is_same_v<Scalar, bhalf_t>) {
        return bf16_to_float(scalar);
    } else if constexpr (is_float8<Scalar>) {
        return SmallFloat<data_type_of_v<Scalar>>::decode(scalar.bits);
    } else {
        return scalar;
    }
}

/// Floating-point results round to nearest even, and signed integers saturate.
template <class Scalar, class Value>
CK_HOST_DEVICE void assign_rounded(Scalar& scalar, Value value) {
    if constexpr (std::is_same_v<Scalar, half_t>) {
        const auto bits = static_cast<std::uint16_t>(SmallFloat<DataType::f16>::encode(static_cast<float>(value)));
        __builtin_memcpy(&scalar, &bits, sizeof(bits));
    } else if constexpr (std::is_same_v<Scalar, bhalf_t>) {
        scalar = float_to_bf16(static_cast<float>(value));
    } else if constexpr (is_float8<Scalar>) {
        scalar.bits = static_cast<std::uint8_t>(SmallFloat<data_type_of_v<Scalar>>::encode(static_cast<float>(value)));
    } else if constexpr (std::is_integral_v<Scalar> && std::is_signed_v<Scalar> && std::is_signed_v<Value>) {
        scalar = saturated<Scalar>(value);
    } else {
        scalar = static_cast<Scalar>(value);
    }
}

}  // namespace ck::detail

namespace ck::epilogue {

struct PassThrough {
    static constexpr const char* name = "pass_through";
    template <class Result, class Input>
    CK_HOST_DEVICE void operator()(Result& result, const Input& input) const {
        if constexpr (std::is_same_v<Result, Input>) {
            __builtin_memcpy(&result, &input, sizeof(Result));
        } else {
            detail::assign_rounded(result, detail::arithmetic_value(input));
        }
    }
};

}  // namespace ck::epilogue
