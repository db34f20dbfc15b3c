#include "epilogue.hpp"

#include "cli/words.hpp"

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
        {"alpha", "scale", bilinear, none, {}},
    };
    return table;
}

}  // namespace

const Epilogue& find_epilogue(const std::string& name) {
    const auto found = std::ranges::find(epilogues(), lower_case(name), &Epilogue::name);
    if (found == epilogues().end()) invalid("unknown epilogue '{}'; use one of: {}", name, epilogue_names());
    return *found;
}

const Epilogue& epilogue_of(const FunctorName& functor) {
    const auto found = std::ranges::find(epilogues(), functor.view(), &Epilogue::functor);
    if (found == epilogues().end()) invalid("the profiler has no formula for the functor {}", functor.view());
    return *found;
}

std::string epilogue_names() {
    std::string names;
    for (const Epilogue& epilogue : epilogues()) names += fmt::format("{}{}", names.empty() ? "" : " ", epilogue.name);
    return names;
}

}  // namespace ck::profiler
