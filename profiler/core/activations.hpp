// The reference's activations, written apart from the library's.
#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "ck/config.hpp"

namespace ck::profiler {

enum class Activation : std::uint8_t { none, relu, clamp, leaky_relu, gelu, fast_gelu, silu, hardswish, sigmoid, tanh };

/// In the same order.
inline constexpr std::string_view reference_activations[] = {"",          "relu", "clamp",     "leaky_relu", "gelu",
                                                             "fast_gelu", "silu", "hardswish", "sigmoid",    "tanh"};

/// The bounds of the clamps are those of ReLU6.
inline constexpr float clamp_floor = 0, clamp_ceiling = 6, leaky_slope = 0.1F;

CK_HOST_DEVICE inline double activated(Activation activation, double x) {
    if (std::isnan(x)) return x;
    switch (activation) {
        case Activation::relu: return x > 0 ? x : 0;
        case Activation::clamp: return fmin(fmax(x, double{clamp_floor}), double{clamp_ceiling});
        case Activation::leaky_relu: return x > 0 ? x : leaky_slope * x;
        case Activation::gelu: return 0.5 * x * (1 + erf(x / sqrt(2.0)));
        case Activation::fast_gelu: return 0.5 * x * (1 + tanh(0.797885 * x + 0.035677 * x * x * x));
        case Activation::silu: return 0.5 * x * (1 + tanh(0.5 * x));
        case Activation::hardswish: return x <= -3 ? 0 : x >= 3 ? x : x * (x + 3) / 6;
        case Activation::sigmoid: return 0.5 * (1 + tanh(0.5 * x));
        case Activation::tanh: return tanh(x);
        default: return x;
    }
}

}  // namespace ck::profiler
