// The activations of fusions. Each passes a NaN on. `of` takes a float or a double.
//
// `cost` counts a GPU's issue slots for one value, for the cost models. A special function takes eight.
#pragma once

#include <cmath>
#include <type_traits>

#include "ck/epilogue/fusion.hpp"

namespace ck::detail {

inline constexpr double log2_of_e = 1.4426950408889634;

// On a GPU each of these two is one instruction, good to about one unit in the last place. The exact forms would take
// longer than a short GEMM's main loop.
template <class Real>
CK_HOST_DEVICE Real power_of_two(Real x) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<Real, float>) {
        asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
#elif defined(__HIP_DEVICE_COMPILE__)
    if constexpr (std::is_same_v<Real, float>) return __builtin_amdgcn_exp2f(x);
#endif
    return std::exp2(x);
}

template <class Real>
CK_HOST_DEVICE Real reciprocal(Real x) {
#if defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<Real, float>) {
        asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
        return x;
    }
#elif defined(__HIP_DEVICE_COMPILE__)
    if constexpr (std::is_same_v<Real, float>) return __builtin_amdgcn_rcpf(x);
#endif
    return 1 / x;
}

// A NaN in `x` passes through these two.
template <class Real>
CK_HOST_DEVICE Real at_least(Real x, float bound) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) {
        asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(bound));
        return x;
    }
#endif
    return x < bound ? bound : x;
}

template <class Real>
CK_HOST_DEVICE Real at_most(Real x, float bound) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) {
        asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(bound));
        return x;
    }
#endif
    return x > bound ? bound : x;
}

template <class... Types>
struct TypeList {
    static constexpr int size = sizeof...(Types);
};

}  // namespace ck::detail

namespace ck::epilogue::activation {

struct Relu {
    static constexpr const char* name = "relu";
    static constexpr int cost = 1;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues = {}) {
        return detail::at_least(x, 0);
    }
};

struct Clamp {
    static constexpr const char* name = "clamp";
    static constexpr int cost = 2;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues values) {
        return detail::at_most(detail::at_least(x, values.low), values.high);
    }
};

struct LeakyRelu {
    static constexpr const char* name = "leaky_relu";
    static constexpr int cost = 2;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues values) {
        return x < 0 ? x * values.slope : x;
    }
};

struct Hardswish {
    static constexpr const char* name = "hardswish";
    static constexpr int cost = 4;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues = {}) {
        return x * Clamp::of(x * T(1.0 / 6) + T(0.5), {0, 1});
    }
};

struct Sigmoid {
    static constexpr const char* name = "sigmoid";
    static constexpr int cost = 16;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues = {}) {
        return detail::reciprocal(1 + detail::power_of_two(T(-detail::log2_of_e) * x));
    }
};

struct Silu {
    static constexpr const char* name = "silu";
    static constexpr int cost = 16;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues = {}) {
        return x * Sigmoid::of(x);
    }
};

struct Tanh {
    static constexpr const char* name = "tanh";
    static constexpr int cost = 18;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues = {}) {
        return std::tanh(x);
    }
};

/// The exact form, x P(X <= x) for a normal X.
struct Gelu {
    static constexpr const char* name = "gelu";
    static constexpr int cost = 12;

    static CK_HOST_DEVICE double of(double x, ActivationValues = {}) {
        return 0.5 * x * std::erfc(-0.7071067811865476 * x);
    }

    /// The logarithm of the tail is nearly a polynomial. This fit is within 3e-7, and within 0.5% down to x = -8, where
    /// a sum of 1 and erf would have no digit left.
    static CK_HOST_DEVICE float of(float x, ActivationValues = {}) {
        const float a = detail::at_most(std::fabs(x), 16);
        const float high = -0.000794642954F + a * (4.2005533e-05F + a * -8.0797895e-07F);
        const float low = -0.458910316F + a * (-0.0533084758F + a * (0.0080779884F + a * high));
        return Relu::of(x) - a * detail::power_of_two(-1 + a * (-1.15114021F + a * low));
    }
};

/// GELU in its tanh form.
struct FastGelu {
    static constexpr const char* name = "fast_gelu";
    static constexpr int cost = 16;
    template <class T>
    static CK_HOST_DEVICE T of(T x, ActivationValues = {}) {
        constexpr double linear = 2 * 0.797885 * detail::log2_of_e, cubic = 2 * 0.035677 * detail::log2_of_e;
        return x * detail::reciprocal(1 + detail::power_of_two(x * (T(-cubic) * x * x - T(linear))));
    }
};

/// Kernels test for them in this order.
using All = detail::TypeList<Silu, FastGelu, Gelu, Relu, Clamp, Hardswish, LeakyRelu, Sigmoid, Tanh>;
/// The first of All. The Hopper kernel has a whole unrolled epilogue for each, which is faster and slow to compile.
using Unrolled = detail::TypeList<Silu, FastGelu, Gelu>;

}  // namespace ck::epilogue::activation

namespace ck::detail {

/// Calls act(the activation whose place in the list, counted from 1, is `number`). With 0 it does nothing.
template <class Act, class... Activations>
[[gnu::always_inline]] CK_HOST_DEVICE inline void with_activation(int number, Act act, TypeList<Activations...>) {
    int place = 0;
    static_cast<void>(number == 0 || ((number == ++place && (act(Activations{}), true)) || ...));
}

}  // namespace ck::detail
