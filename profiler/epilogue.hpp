// The epilogues that the profiler knows, with their formulas written apart from the library's functors.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ck/instances/arguments.hpp"
#include "ck/instances/gemm.hpp"
#include "device/tensor_kernels.hpp"

namespace ck::profiler {

enum class Combination : std::uint8_t {
    sum_only,
    add_all,            // c + d0 + d1
    bilinear,           // alpha c + beta d0
    multiply_all,       // c d0 d1
    add_then_multiply,  // (c + d0) d1
    multiply_then_add,  // c d0 + d1
    relu_then_add,      // relu(c + d0) + d1
};

enum class Activation : std::uint8_t { none, relu, clamp, fast_gelu, silu };

/// The bounds of the clamps are those of ReLU6.
inline constexpr float clamp_floor = 0, clamp_ceiling = 6;

/// out = activation(combination(c, ds))
struct Formula {
    Combination combination = Combination::sum_only;
    Activation activation = Activation::none;
    int d_count = 0;
    float alpha = 1;
    float beta = 1;

    CK_HOST_DEVICE double operator()(double c, double d0, double d1) const {
        const double x = combine(c, d0, d1);
        if (std::isnan(x)) return x;
        switch (activation) {
            case Activation::clamp: return fmin(fmax(x, double{clamp_floor}), double{clamp_ceiling});
            case Activation::relu: return x > 0 ? x : 0;
            case Activation::fast_gelu: return 0.5 * x * (1 + tanh(0.797885 * x + 0.035677 * x * x * x));
            case Activation::silu: return 0.5 * x * (1 + tanh(0.5 * x));
            default: return x;
        }
    }

    /// `d1` is 0 if there is no such tensor.
    CK_HOST_DEVICE double combine(double c, double d0, double d1) const {
        switch (combination) {
            case Combination::add_all: return c + d0 + d1;
            case Combination::bilinear: return alpha * c + beta * d0;
            case Combination::multiply_all: return c * d0 * (d_count > 1 ? d1 : 1);
            case Combination::add_then_multiply: return (c + d0) * d1;
            case Combination::multiply_then_add: return c * d0 + d1;
            case Combination::relu_then_add: return (c + d0 < 0 ? 0 : c + d0) + d1;
            default: return c;
        }
    }
};

/// How a D tensor covers the output.
enum class Spread : std::uint8_t { per_column, per_row, per_element };

struct Epilogue {
    std::string_view name;
    std::string_view functor;  // its name in a signature
    Combination combination;
    Activation activation;
    std::vector<Spread> ds;
    std::optional<DataType> d_type{};  // if not the output's

    Formula formula(float alpha, float beta) const {
        return {combination, activation, static_cast<int>(ds.size()), alpha, beta};
    }
};

inline MatrixStorage default_storage(Spread spread) {
    return spread == Spread::per_element ? MatrixStorage{} : MatrixStorage{.ld = 0};
}

/// Throws an Error that lists the names if there is no such epilogue.
const Epilogue& find_epilogue(std::string_view name);

/// An epilogue that uses this functor. Throws an Error if the profiler has no formula for it.
const Epilogue& epilogue_of(const FunctorName& functor);

std::string epilogue_names();

/// The library's functor for a formula.
FunctorValue functor_of(const Epilogue& epilogue, float alpha, float beta);

/// `inputs` are A, B and the Ds.
Arguments bind_product(std::span<const TensorView> inputs, const TensorView& output, const Epilogue& epilogue,
                       float alpha, float beta);

/// How far a result may be off, if it is a sum of `depth` products that then goes through the formula.
Tolerance product_tolerance(const Signature& signature, double depth, Fill fill, const Formula& formula);

}  // namespace ck::profiler
