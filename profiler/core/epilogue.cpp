#include "core/epilogue.hpp"

#include <fmt/ranges.h>

#include <map>
#include <mutex>
#include <sstream>

#include "ck/epilogue/functors.hpp"
#include "ck/epilogue/truncate.hpp"
#include "cli/words.hpp"
#include "core/device/number_format.hpp"

namespace ck::profiler {
namespace {

const std::vector<Epilogue>& epilogues() {
    using enum Combination;
    using enum Activation;
    using enum Spread;
    static const std::vector<Epilogue> table{
        {"none", "pass_through", sum_only, none, {}},
        {"bias", "add", add_all, none, {per_column}},
        {"bias_relu", "add_relu", add_all, relu, {per_column}},
        {"bias_gelu", "add_fast_gelu", add_all, fast_gelu, {per_column}},
        {"bias_silu", "add_silu", add_all, silu, {per_column}},
        {"bias_clamp", "add_clamp", add_all, clamp, {per_column}},
        {"clamp", "clamp", sum_only, clamp, {}},
        {"bias_add_relu", "scale_add_scale_add_relu", add_all, relu, {per_column, per_element}},
        {"bilinear", "bilinear", bilinear, none, {per_element}},
        {"scale", "multiply", multiply_all, none, {per_column}},
        {"fastgelu", "fast_gelu", sum_only, fast_gelu, {}},
        {"add", "add", add_all, none, {per_element}},
        {"add_relu", "add_relu", add_all, relu, {per_element}},
        {"add_silu", "add_silu", add_all, silu, {per_element}},
        {"add_fastgelu", "add_fast_gelu", add_all, fast_gelu, {per_element}},
        {"add_add_fastgelu", "add_add_fast_gelu", add_all, fast_gelu, {per_element, per_element}},
        {"add_multiply", "add_multiply", add_then_multiply, none, {per_element, per_element}},
        {"multiply_add", "multiply_add", multiply_then_add, none, {per_element, per_element}},
        {"multiply_multiply", "multiply_multiply", multiply_all, none, {per_column, per_row}, DataType::f32},
        {"requantise", "requantise", requantise, none, {per_column, per_column}, DataType::f32},
        {"alpha", "scale", bilinear, none, {}},
        {"bias_relu_add", "add_relu_add", relu_then_add, none, {per_column, per_element}},
        {"conv_scale", "conv_scale", bilinear, none, {}},
        {"conv_invscale", "conv_invscale", bilinear, none, {}},
        {"conv_scale_relu", "conv_scale_relu", bilinear, relu, {}},
        {"conv_scale_add", "conv_scale_add", bilinear, none, {per_element}, DataType::f32},
        {"truncate", "truncate", truncate, none, {}},
        {"truncate_relu", "truncate", truncate, relu, {}},
        {"truncate_scale", "truncate", truncate, none, {per_column}, {}, 1},
        {"truncate_scale_relu", "truncate", truncate, relu, {per_column}, {}, 1},
        {"truncate_bias", "truncate", truncate, none, {per_column}},
        {"truncate_bias_relu", "truncate", truncate, relu, {per_column}},
        {"truncate_bias_tanh", "truncate", truncate, Activation::tanh, {per_column}},
        {"truncate_bias_scale", "truncate", truncate, none, {per_column, per_column}, {}, 1},
        {"truncate_bias_scale_relu", "truncate", truncate, relu, {per_column, per_column}, {}, 1},
        {"truncate_bias_scale_tanh", "truncate", truncate, Activation::tanh, {per_column, per_column}, {}, 1},
    };
    return table;
}

std::string epilogue_names() {
    std::string names;
    for (const Epilogue& epilogue : epilogues()) names += fmt::format("{}{}", names.empty() ? "" : " ", epilogue.name);
    return names;
}

/// The epilogues that differ only in the values which they give to `truncate`. None for another functor.
std::vector<const Epilogue*> truncations_of(const Signature& signature) {
    std::vector<const Epilogue*> found;
    for (const Epilogue& epilogue : epilogues()) {
        bool fits = epilogue.truncates() && epilogue.functor == signature.epilogue.view() &&
                    epilogue.ds.size() == signature.ds.size();
        for (std::size_t i = 0; fits && i < epilogue.ds.size(); ++i)
            fits = epilogue.type_of_d(i, signature.out.type) == signature.ds[i].type;
        if (fits) found.push_back(&epilogue);
    }
    return found;
}

}  // namespace

// There are under 200, so all that were asked for are kept.
const Epilogue& find_fusion(std::string_view name) {
    static std::mutex mutex;
    static std::map<std::string, Epilogue> known;
    const Signature checked = with_fusion(gemm_signature({}, {}, {}), name);
    const std::lock_guard lock(mutex);
    const auto [entry, is_new] = known.try_emplace(std::string(checked.epilogue.view()));
    Epilogue& fusion = entry->second;
    if (!is_new) return fusion;
    fusion = {entry->first, entry->first, Combination::fusion, Activation::none, {}};
    std::istringstream parts(entry->first);
    for (std::string part; std::getline(parts, part, '+');) {
        if (part == "row_scale") fusion.ds.push_back(Spread::per_row);
        if (part == "column_scale" || part == "bias") fusion.ds.push_back(Spread::per_column);
        if (part == "residual") fusion.ds.push_back(Spread::per_element);
        if (part.ends_with("_scale")) ++fusion.scales;
        const auto* const activation = std::ranges::find(reference_activations, part);
        if (activation != std::end(reference_activations))
            fusion.activation = static_cast<Activation>(activation - reference_activations);
    }
    return fusion;
}

const Epilogue& find_epilogue(std::string_view name) {
    const auto found = std::ranges::find(epilogues(), lower_case(std::string(name)), &Epilogue::name);
    if (found != epilogues().end()) return *found;
    if (name.find_first_not_of('+') == std::string_view::npos) invalid("the epilogue is empty; use none");
    try {
        return find_fusion(name);
    } catch (const Error& error) {
        invalid("unknown epilogue '{}'; use a fusion, or one of: {}. As a fusion: {}", name, epilogue_names(),
                error.what());
    }
}

const Epilogue& epilogue_of(const Signature& signature) {
    if (const auto truncations = truncations_of(signature); !truncations.empty()) return *truncations.front();
    const FunctorName& functor = signature.epilogue;
    const auto found = std::ranges::find(epilogues(), functor.view(), &Epilogue::functor);
    if (found != epilogues().end()) return *found;
    try {
        return find_fusion(functor.view());
    } catch (const Error&) {
        invalid("the profiler has no formula for the functor {}", functor.view());
    }
}

DrawnEpilogue draw_epilogue(const Signature& signature, Dice& dice) {
    const std::vector<const Epilogue*> truncations = truncations_of(signature);
    if (truncations.empty()) return {&epilogue_of(signature), 1.5};
    const Epilogue* const drawn = truncations[dice.up_to(std::ssize(truncations)) - 1];
    // Without a D that shrinks them, nearly all sums would saturate.
    return {drawn, drawn->scales > 0 ? 1.5F : 0x1.8p-10F};
}

std::string epilogue_help() {
    return fmt::format(
        "A fusion: any of row_scale+column_scale+bias+residual+ACTIVATION, the last of {}. Or one of: {}",
        fmt::join(activation_names(), " "), epilogue_names());
}

FunctorValue functor_of(const Epilogue& epilogue, float alpha, float beta) {
    using namespace ck::epilogue;
    if (epilogue.is_fusion()) return FusionValues{alpha, beta, {clamp_floor, clamp_ceiling, leaky_slope}};
    if (epilogue.truncates()) {
        if (epilogue.activation == Activation::tanh)
            return Truncate{.scale = alpha / tanh_amplitude, .amplitude = tanh_amplitude};
        return Truncate{.scale = alpha, .low = epilogue.activation == Activation::relu ? 0 : -INFINITY};
    }
    // Three scales that differ, so that one which is left out or misplaced shows. Powers of two add no rounding.
    for (const FunctorValue& functor : std::initializer_list<FunctorValue>{
             Bilinear(alpha, beta), Scale(alpha), ScaleAddScaleAddRelu(1, 1), Clamp(clamp_floor, clamp_ceiling),
             AddClamp(clamp_floor, clamp_ceiling), ConvScale(alpha / 2, -4, -0.5), ConvInvscale(2 / alpha, -0.25, -2),
             ConvScaleRelu(alpha / 2, 4, 0.5), ConvScaleAdd(alpha / beta / 2, 2, beta)}) {
        if (functor.name() == epilogue.functor) return functor;
    }
    return {};
}

Arguments bind_product(std::span<const TensorView> inputs, const TensorView& output, const Epilogue& epilogue,
                       float alpha, float beta) {
    Arguments arguments{
        .a = inputs[0].data, .b = inputs[1].data, .out = output.data, .epilogue = functor_of(epilogue, alpha, beta)};
    for (const TensorView& d : inputs.subspan(2)) arguments.ds.push_back(d.data);
    return arguments;
}

void complete_product(std::span<const TensorView> inputs, const Epilogue& epilogue, double depth) {
    const bool scales =
        epilogue.combination == Combination::requantise || epilogue.combination == Combination::multiply_all;
    const double bound = 0.02 / std::sqrt(depth + 1);
    if (scales && is_integer(inputs[0].type) && !is_integer(inputs[2].type)) fill_within(inputs[2], bound);
    if (epilogue.truncates() && epilogue.scales > 0) fill_within(inputs.back(), bound);
}

Tolerance product_tolerance(const Signature& signature, double depth, Fill fill, const Formula& formula) {
    const DataType a = signature.a[0].type, b = signature.b[0].type;
    const double unit_roundoff = a == DataType::f64 ? 0x1p-53 : 0x1p-24;
    const double largest_product = fill_bound(fill, a) * fill_bound(fill, b), largest_sum = depth * largest_product;
    const bool exact = (is_integer(a) && is_integer(b)) || (fill != Fill::uniform && largest_sum * unit_roundoff < 1);
    // K roundings of partial sums that grow like sqrt(K). Matrix units truncate, so the errors need not cancel. For
    // millions of terms that bound would pass the sum itself, so it stops at a tenth of a typical one.
    double sum_error = exact ? 0
                             : std::min(unit_roundoff * largest_sum * (2 + std::sqrt(depth) / 4),
                                        largest_product * std::sqrt(depth) / 30);
    // NVIDIA's fp8 instruction keeps about 14 bits while it adds each run of 128 products.
    if (CK_BACKEND_CUDA && !exact && size_of(signature.a_compute) == 1 && size_of(signature.b_compute) == 1) {
        sum_error += 0x1p-9 * std::sqrt(depth);
    }
    if (signature.epilogue == FunctorName{}) return {.absolute = sum_error};
    // Its sum is exact, and nothing is added after that.
    if (formula.combination == Combination::truncate) return {.relative = 32 * unit_roundoff};

    double d_bound = 1;
    for (const Operand d : signature.ds) d_bound = std::max(d_bound, fill_bound(fill, d.type));
    using enum Combination;
    const bool only_adds =
        formula.combination == sum_only || formula.combination == add_all || formula.combination == relu_then_add;
    const double gain = formula.combination == bilinear ? std::max(std::abs(formula.alpha), std::abs(formula.beta))
                                                        : std::pow(d_bound, only_adds ? 0 : formula.d_count);
    if (formula.combination == fusion) {
        // Hardswish has a slope of 1.5.
        const double scale = std::abs(formula.alpha) * std::pow(d_bound, formula.scales);
        return {
            .absolute = 1.5 * scale * sum_error + 16 * unit_roundoff * (scale + d_bound * (1 + std::abs(formula.beta))),
            .relative = 32 * unit_roundoff};
    }
    // Activations have slopes a little over 1, and the formula itself is evaluated in the precision of the sum.
    return {.absolute = gain * (1.2 * sum_error + 16 * unit_roundoff * d_bound), .relative = 32 * unit_roundoff};
}

}  // namespace ck::profiler
