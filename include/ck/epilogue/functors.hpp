// Element-wise functors, called as op(result, inputs...) on host or device. As an epilogue, the first input is the
// sum and the others are the D tensors. Each formula is evaluated in float (double for a double result) and rounded
// once. `name` identifies the functor in a Signature.
#pragma once

#include <cfloat>

#include "ck/epilogue/activations.hpp"
#include "ck/epilogue/pass_through.hpp"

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
        return epilogue::activation::Clamp::of(x, {floor_, ceil_});
    }
    float floor_, ceil_;
};

}  // namespace ck::detail

namespace ck::epilogue {

// clang-format off
struct Relu : detail::Formula<Relu> {
    static constexpr const char* name = "relu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return activation::Relu::of(c); }
};

struct TanH : detail::Formula<TanH> {
    static constexpr const char* name = "tan_h";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return activation::Tanh::of(c); }
};

struct Sigmoid : detail::Formula<Sigmoid> {
    static constexpr const char* name = "sigmoid";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return activation::Sigmoid::of(c); }
};

struct Silu : detail::Formula<Silu> {
    static constexpr const char* name = "silu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return activation::Silu::of(c); }
};

struct Gelu : detail::Formula<Gelu> {
    static constexpr const char* name = "gelu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return activation::Gelu::of(c); }
};

struct FastGelu : detail::Formula<FastGelu> {
    static constexpr const char* name = "fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c) const { return activation::FastGelu::of(c); }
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
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return activation::Relu::of(c + d); }
};

struct AddSilu : detail::Formula<AddSilu> {
    static constexpr const char* name = "add_silu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return activation::Silu::of(c + d); }
};

struct AddFastGelu : detail::Formula<AddFastGelu> {
    static constexpr const char* name = "add_fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return activation::FastGelu::of(c + d); }
};

struct AddAddFastGelu : detail::Formula<AddAddFastGelu> {
    static constexpr const char* name = "add_add_fast_gelu";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return activation::FastGelu::of(c + d0 + d1); }
};

struct AddReluAdd : detail::Formula<AddReluAdd> {
    static constexpr const char* name = "add_relu_add";
    template <class T> CK_HOST_DEVICE T formula(T c, T d0, T d1) const { return activation::Relu::of(c + d0) + d1; }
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
        return activation::Relu::of(alpha1_ * c + alpha2_ * d0 + d1);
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
        return activation::Relu::of(c * scale_in_ * scale_wei_) * scale_out_;
    }
};

struct ConvScaleAdd : detail::Formula<ConvScaleAdd>, detail::ConvScales {
    static constexpr const char* name = "conv_scale_add";
    using ConvScales::ConvScales;
    template <class T> CK_HOST_DEVICE T formula(T c, T d) const { return (c * scale_in_ * scale_wei_ + d) * scale_out_; }
};
// clang-format on

/// An integer sum back to a narrow integer: sum * scale + bias in float, rounded to nearest even. A NaN gives 0.
struct Requantise {
    static constexpr const char* name = "requantise";

    CK_HOST_DEVICE void operator()(std::int32_t& result, std::int32_t sum, float scale, float bias) const {
        const float value = __builtin_fmaf(static_cast<float>(sum), scale, bias);
        const float bounded = value != value ? 0 : value < -0x1p22F ? -0x1p22F : value > 0x1p22F ? 0x1p22F : value;
        // Floats from 2^23 on are whole, so the addition rounds, at several times the rate of a conversion.
        constexpr float rounder = 0x1.8p23F;
        result = detail::bit_cast<std::int32_t>(bounded + rounder) - detail::bit_cast<std::int32_t>(rounder);
    }
};

}  // namespace ck::epilogue
