#pragma once

#include "ck/epilogue/pass_through.hpp"
#include "ck/utility/data_type.hpp"

namespace ck {

namespace detail {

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
