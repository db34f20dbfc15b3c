// Each is called as op(accumulator, value).
#pragma once

#include <cmath>
#include <limits>

#include "ck/utility/data_type.hpp"

namespace ck::reduce {

// clang-format off
struct Add {
    template <class T> static constexpr T GetIdentityValue() { return T(0); }
    template <class T> constexpr void operator()(T& total, T value) const { total = total + value; }
};

struct SquaredAdd {
    template <class T> static constexpr T GetIdentityValue() { return T(0); }
    template <class T> constexpr void operator()(T& total, T value) const { total = total + value * value; }
};

struct Mul {
    template <class T> static constexpr T GetIdentityValue() { return T(1); }
    template <class T> constexpr void operator()(T& total, T value) const { total = total * value; }
};

struct Max {
    template <class T> static constexpr T GetIdentityValue() { return std::is_arithmetic_v<T> ? std::numeric_limits<T>::lowest() : T(-HUGE_VALF); }
    template <class T> constexpr void operator()(T& best, T value) const { best = best < value ? value : best; }
};

struct Min {
    template <class T> static constexpr T GetIdentityValue() { return std::is_arithmetic_v<T> ? std::numeric_limits<T>::max() : T(HUGE_VALF); }
    template <class T> constexpr void operator()(T& best, T value) const { best = value < best ? value : best; }
};

/// The input functor takes the magnitudes.
struct AMax : Max {
    template <class T> static constexpr T GetIdentityValue() { return T(0); }
};
// clang-format on

}  // namespace ck::reduce
