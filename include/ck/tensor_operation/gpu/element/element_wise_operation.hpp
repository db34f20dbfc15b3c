// Element-wise functors, called as op(result, inputs...) on host or device. As an epilogue, the first input is the
// sum and the others are the D tensors. Each formula is evaluated in float (double for a double result) and rounded
// once. `name` identifies the functor in a Signature.
#pragma once

#include <cfloat>
#include <cmath>

#include "ck/utility/type_convert.hpp"

namespace ck::detail {

/// Gives a functor its call operator. `Functor::formula` sees plain floats or doubles.
template <class Functor>
struct Formula {
    template <class Result, class... Inputs>
    CK_HOST_DEVICE void operator()(Result& result, const Inputs&... inputs) const {
        // An i32 sum can exceed the 24 bits that float holds exactly.
        using Real =
            std::conditional_t<std::is_same_v<Result, double> || std::is_same_v<Result, std::int32_t>, double, float>;
        assign_rounded(result,
                       static_cast<const Functor&>(*this).formula(static_cast<Real>(arithmetic_value(inputs))...));
    }
};

/// A NaN passes.
template <class Real>
CK_HOST_DEVICE Real relu(Real x) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) {
        asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));
        return x;
    }
#endif
    return x < 0 ? Real{0} : x;
}

inline constexpr double log2_of_e = 1.4426950408889634;

/// x / (1 + 2^u). On NVIDIA GPUs it takes two special-function instructions, each good to about one unit in the last
/// place, where the exact forms would take longer than a short GEMM's main loop.
template <class Real>
CK_HOST_DEVICE Real gated(Real x, Real u) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) {
        float power, reciprocal;
        asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(u));
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(1 + power));
        return x * reciprocal;
    }
#endif
    return x / (1 + std::exp2(u));
}

template <class Real>
CK_HOST_DEVICE Real silu(Real x) {
    return gated(x, Real(-log2_of_e) * x);
}

template <class Real>
CK_HOST_DEVICE Real fast_gelu(Real x) {
    return gated(x, x * (Real(-2 * 0.035677 * log2_of_e) * x * x - Real(2 * 0.797885 * log2_of_e)));
}

/// The members of the Conv* functors.
struct ConvScales {
    CK_HOST_DEVICE constexpr ConvScales(float scale_in = 1, float scale_wei = 1, float scale_out = 1)
        : scale_in_(scale_in), scale_wei_(scale_wei), scale_out_(scale_out) {}
    float scale_in_, scale_wei_, scale_out_;
};

/// The members of the *Clamp functors. A NaN passes.
struct Bounds {
    CK_HOST_DEVICE constexpr Bounds(float floor = 0, float ceil = FLT_MAX) : floor_(floor), ceil_(ceil) {}
    template <class Real>
    CK_HOST_DEVICE Real within(Real x) const {
        return x < floor_ ? floor_ : x > ceil_ ? ceil_ : x;
    }
    float floor_, ceil_;
};

}  // namespace ck::detail

namespace ck::tensor_operation::element_wise {

struct PassThrough {
    static constexpr const char* name = "pass_through";
    template <class Result, class Input>
    CK_HOST_DEVICE void operator()(Result& result, const Input& input) const {
        if constexpr (std::is_integral_v<Result> && std::is_signed_v<Result>) {
            detail::assign_rounded(result, detail::arithmetic_value(input));
        } else {
            result = type_convert<Result>(input);
        }
    }
};

// clang-format off
struct Relu : detail::Formula<Relu> {
    static constexpr const char* name = "relu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return detail::relu(c); }
};

struct TanH : detail::Formula<TanH> {
    static constexpr const char* name = "tan_h";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return std::tanh(c); }
};

struct Sigmoid : detail::Formula<Sigmoid> {
    static constexpr const char* name = "sigmoid";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return detail::gated(T{1}, T(-detail::log2_of_e) * c); }
};

struct Silu : detail::Formula<Silu> {
    static constexpr const char* name = "silu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return detail::silu(c); }
};

struct Gelu : detail::Formula<Gelu> {
    static constexpr const char* name = "gelu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return T(0.5) * c * (1 + std::erf(T(0.70710678118) * c)); }
};

struct FastGelu : detail::Formula<FastGelu> {
    static constexpr const char* name = "fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return detail::fast_gelu(c); }
};

struct Add : detail::Formula<Add> {
    static constexpr const char* name = "add";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return c + d; }
};

struct Multiply : detail::Formula<Multiply> {
    static constexpr const char* name = "multiply";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return c * d; }
};

struct AddRelu : detail::Formula<AddRelu> {
    static constexpr const char* name = "add_relu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return detail::relu(c + d); }
};

struct AddSilu : detail::Formula<AddSilu> {
    static constexpr const char* name = "add_silu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return detail::silu(c + d); }
};

struct AddFastGelu : detail::Formula<AddFastGelu> {
    static constexpr const char* name = "add_fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return detail::fast_gelu(c + d); }
};

struct AddAddFastGelu : detail::Formula<AddAddFastGelu> {
    static constexpr const char* name = "add_add_fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return detail::fast_gelu(c + d0 + d1); }
};

struct AddReluAdd : detail::Formula<AddReluAdd> {
    static constexpr const char* name = "add_relu_add";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return detail::relu(c + d0) + d1; }
};

struct AddMultiply : detail::Formula<AddMultiply> {
    static constexpr const char* name = "add_multiply";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return (c + d0) * d1; }
};

struct MultiplyAdd : detail::Formula<MultiplyAdd> {
    static constexpr const char* name = "multiply_add";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return c * d0 + d1; }
};

struct MultiplyMultiply : detail::Formula<MultiplyMultiply> {
    static constexpr const char* name = "multiply_multiply";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return c * d0 * d1; }
};

struct Scale : detail::Formula<Scale> {
    static constexpr const char* name = "scale";
    CK_HOST_DEVICE constexpr Scale(float scale = 1) : scale_(scale) {}
    template <class T> CK_HOST_DEVICE T formula(T c) const { return scale_ * c; }
    float scale_;
};

struct ScaleAdd : detail::Formula<ScaleAdd> {
    static constexpr const char* name = "scale_add";
    CK_HOST_DEVICE constexpr ScaleAdd(float scale = 1) : scale_(scale) {}
    template <class T> CK_HOST_DEVICE T formula(T x0, T x1) const { return scale_ * x0 + x1; }
    float scale_;
};

struct Bilinear : detail::Formula<Bilinear> {
    static constexpr const char* name = "bilinear";
    CK_HOST_DEVICE constexpr Bilinear(float alpha = 1, float beta = 1) : alpha_(alpha), beta_(beta) {}
    // As in BLAS, beta = 0 means that D plays no part, even where it holds NaN.
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return alpha_ * c + beta_ * (beta_ == 0 ? T{0} : d); }
    float alpha_, beta_;
};

struct ScaleAddScaleAddRelu : detail::Formula<ScaleAddScaleAddRelu> {
    static constexpr const char* name = "scale_add_scale_add_relu";
    CK_HOST_DEVICE constexpr ScaleAddScaleAddRelu(float alpha1 = 1, float alpha2 = 1)
        : alpha1_(alpha1), alpha2_(alpha2) {}
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const {
        return detail::relu(alpha1_ * c + alpha2_ * d0 + d1);
    }
    float alpha1_, alpha2_;
};

struct Clamp : detail::Formula<Clamp>, detail::Bounds {
    static constexpr const char* name = "clamp";
    using Bounds::Bounds;
    template <class T> CK_HOST_DEVICE T formula(T c) const { return within(c); }
};

struct AddClamp : detail::Formula<AddClamp>, detail::Bounds {
    static constexpr const char* name = "add_clamp";
    using Bounds::Bounds;
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return within(c + d); }
};

struct ConvScale : detail::Formula<ConvScale>, detail::ConvScales {
    static constexpr const char* name = "conv_scale";
    using ConvScales::ConvScales;
    template <class T> CK_HOST_DEVICE T formula(T c) const { return c * scale_in_ * scale_wei_ * scale_out_; }
};

struct ConvInvscale : detail::Formula<ConvInvscale>, detail::ConvScales {
    static constexpr const char* name = "conv_invscale";
    using ConvScales::ConvScales;
    template <class T> CK_HOST_DEVICE T formula(T c) const { return c / scale_in_ / scale_wei_ / scale_out_; }
};

struct ConvScaleRelu : detail::Formula<ConvScaleRelu>, detail::ConvScales {
    static constexpr const char* name = "conv_scale_relu";
    using ConvScales::ConvScales;
    template <class T> CK_HOST_DEVICE T formula(T c) const {
        return detail::relu(c * scale_in_ * scale_wei_) * scale_out_;
    }
};

struct ConvScaleAdd : detail::Formula<ConvScaleAdd>, detail::ConvScales {
    static constexpr const char* name = "conv_scale_add";
    using ConvScales::ConvScales;
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return (c * scale_in_ * scale_wei_ + d) * scale_out_; }
};
// clang-format on

}  // namespace ck::tensor_operation::element_wise
