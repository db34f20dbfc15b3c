// The one functor that kernels run for all of Composable Kernel's int8 epilogues.
#pragma once

#include <cstdint>

#include "ck/epilogue/activations.hpp"

namespace ck::detail {

/// Wraps as 32-bit hardware does, where a signed addition would be undefined.
CK_HOST_DEVICE constexpr std::int32_t wrapping_sum(std::int32_t left, std::int32_t right) {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(left) + static_cast<std::uint32_t>(right));
}

/// A NaN gives 0.
CK_HOST_DEVICE inline float within_int8(float x) { return x != x ? 0 : at_most(at_least(x, INT8_MIN), INT8_MAX); }

}  // namespace ck::detail

namespace ck::epilogue {

/// An integer sum back to int8, rounded toward zero. Its Ds are an i32 bias and then an f32 scale, and each may be
/// missing. With x = max(sum + bias, low) * scale * the D's scale, the result is x, or amplitude * tanh(x).
struct Truncate {
    static constexpr const char* name = "truncate";

    float scale = 1;
    /// 0 gives a ReLU.
    float low = -INFINITY;
    /// With 0 there is no tanh.
    float amplitude = 0;

    CK_HOST_DEVICE void operator()(std::int32_t& result, std::int32_t sum, float own_scale = 1) const {
        float x = detail::at_least(static_cast<float>(sum), low) * (scale * own_scale);
        if (amplitude != 0) x = amplitude * activation::Tanh::of(x);
        result = static_cast<std::int32_t>(detail::within_int8(x));
    }

    CK_HOST_DEVICE void operator()(std::int32_t& result, std::int32_t sum, std::int32_t bias,
                                   float own_scale = 1) const {
        (*this)(result, detail::wrapping_sum(sum, bias), own_scale);
    }
};

}  // namespace ck::epilogue
