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
#include "core/activations.hpp"
#include "core/device/tensor_kernels.hpp"
#include "core/dice.hpp"

namespace ck::profiler {

enum class Combination : std::uint8_t {
    sum_only,
    add_all,            // c + d0 + d1
    bilinear,           // alpha c + beta d0
    multiply_all,       // c d0 d1
    add_then_multiply,  // (c + d0) d1
    multiply_then_add,  // c d0 + d1
    relu_then_add,      // relu(c + d0) + d1
    requantise,         // c d0 + d1, rounded to a whole number
    truncate,           // alpha scale (c + bias), with a ReLU before the factors or a tanh after them
    fusion,             // alpha c scales + bias + beta residual
};

/// Of `truncate`: its tanh levels off at this value, and has a slope of 1 at 0.
inline constexpr float tanh_amplitude = 100;

/// out = activation(combination(c, ds))
struct Formula {
    Combination combination = Combination::sum_only;
    Activation activation = Activation::none;
    int d_count = 0;
    float alpha = 1;
    float beta = 1;
    /// Of a fusion: its first Ds are scales, and its last may be a residual. The scale of `truncate` comes last.
    int scales = 0;
    bool has_residual = false;

    /// d_at(i) gives the value of a D.
    template <class DAt>
    CK_HOST_DEVICE double operator()(double c, DAt d_at) const {
        if (combination == Combination::truncate)
            return to_truncate(d_count > scales ? c + d_at(0) : c, scales > 0 ? d_at(d_count - 1) : 1);
        if (combination != Combination::fusion)
            return activated(activation, combine(c, d_count > 0 ? d_at(0) : 0, d_count > 1 ? d_at(1) : 0));
        double x = alpha * c;
        for (int i = 0; i < d_count; ++i) {
            const double factor = has_residual && i == d_count - 1 ? beta : 1;
            x = i < scales ? x * d_at(i) : factor == 0 ? x : x + factor * d_at(i);
        }
        return activated(activation, x);
    }

    CK_HOST_DEVICE double to_truncate(double biased, double scale) const {
        if (activation != Activation::tanh) return alpha * scale * activated(activation, biased);
        return tanh_amplitude * tanh(alpha * scale * biased / tanh_amplitude);
    }

    /// `d1` is 0 if there is no such tensor.
    CK_HOST_DEVICE double combine(double c, double d0, double d1) const {
        switch (combination) {
            case Combination::add_all: return c + d0 + d1;
            case Combination::bilinear: return alpha * c + beta * d0;
            case Combination::multiply_all: return c * d0 * (d_count > 1 ? d1 : 1);
            case Combination::add_then_multiply: return (c + d0) * d1;
            case Combination::multiply_then_add: return c * d0 + d1;
            case Combination::requantise: return before_truncation(c * d0 + d1);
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
    int scales = 0;                    // of a fusion or `truncate`. They are f32

    bool is_fusion() const { return combination == Combination::fusion; }
    bool truncates() const { return combination == Combination::truncate; }
    bool has_residual() const { return is_fusion() && !ds.empty() && ds.back() == Spread::per_element; }
    DataType type_of_d(std::size_t index, DataType out) const {
        if (truncates()) return index + scales < ds.size() ? DataType::i32 : DataType::f32;
        return static_cast<int>(index) < scales ? DataType::f32 : d_type.value_or(out);
    }

    Formula formula(float alpha, float beta) const {
        return {combination, activation, static_cast<int>(ds.size()), alpha, beta, scales, has_residual()};
    }
};

inline MatrixStorage default_storage(Spread spread) {
    return spread == Spread::per_element ? MatrixStorage{} : MatrixStorage{.ld = 0};
}

/// A name of the table, or a fusion. Throws an Error that lists the names if there is no such epilogue.
const Epilogue& find_epilogue(std::string_view name);

/// Also where the table has the name, as it has bias. Only the fusion takes an alpha.
const Epilogue& find_fusion(std::string_view name);

/// An epilogue that uses the signature's functor. Throws an Error if the profiler has no formula for it.
const Epilogue& epilogue_of(const Signature& signature);

/// An epilogue and its alpha, for a seeded problem.
struct DrawnEpilogue {
    const Epilogue* epilogue;
    float alpha;
};

DrawnEpilogue draw_epilogue(const Signature& signature, Dice& dice);

/// For --help.
std::string epilogue_help();

/// The library's functor for a formula.
FunctorValue functor_of(const Epilogue& epilogue, float alpha, float beta);

/// `inputs` are A, B and the Ds.
Arguments bind_product(std::span<const TensorView> inputs, const TensorView& output, const Epilogue& epilogue,
                       float alpha, float beta);

/// Shrinks the scales of integer sums of `depth` products, so that most results lie within the output's range.
void complete_product(std::span<const TensorView> inputs, const Epilogue& epilogue, double depth);

/// How far a result may be off, if it is a sum of `depth` products that then goes through the formula.
Tolerance product_tolerance(const Signature& signature, double depth, Fill fill, const Formula& formula);

}  // namespace ck::profiler
