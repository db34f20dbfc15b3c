#pragma once

#include "ck/instances/detail/small_float.hpp"
#include "ck/utility/data_type.hpp"

namespace ck {

namespace detail {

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

/// nvcc crashes on a device function with a _Float16 in its signature, even if only the host calls it.
template <class To, class From>
inline constexpr bool is_host_only =
    CK_BACKEND_CUDA && std::disjunction_v<std::is_same<To, half_t>, std::is_same<From, half_t>>;

}  // namespace detail

/// Converts by value, to nearest even. To an integer it is a cast, as Composable Kernel's is.
template <class To, class From, std::enable_if_t<!detail::is_host_only<To, From>, int> = 0>
CK_HOST_DEVICE To type_convert(From from) {
    if constexpr (std::is_same_v<To, From>) {
        return from;
    } else if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bhalf_t>) {
        return static_cast<To>(detail::arithmetic_value(from));
    } else {
        To to;
        detail::assign_rounded(to, detail::arithmetic_value(from));
        return to;
    }
}

template <class To, class From, std::enable_if_t<detail::is_host_only<To, From>, int> = 0>
To type_convert(From from) {
    if constexpr (std::is_same_v<To, From>) {
        return from;
    } else if constexpr (std::is_same_v<To, half_t>) {
        return static_cast<half_t>(type_convert<float>(from));
    } else {
        return type_convert<To>(static_cast<float>(from));
    }
}

template <class To, class From>
CK_HOST_DEVICE To bf16_convert_rtn(From from) {
    static_assert(std::is_same_v<To, bhalf_t>);
    return detail::float_to_bf16(static_cast<float>(detail::arithmetic_value(from)));
}

}  // namespace ck
