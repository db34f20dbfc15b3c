#include "core/fusions.hpp"

#include <algorithm>
#include <array>

#include "ck/epilogue/activations.hpp"
#include "core/operator_info.hpp"
#include "core/words.hpp"

namespace ck {
namespace detail {
namespace {

constexpr FusionTensor fusion_tensors[] = {{"row_scale", true, false, true},
                                           {"column_scale", false, true, true},
                                           {"bias", false, true, false},
                                           {"residual", true, true, false}};

struct FunctorInfo {
    std::string_view name;
    std::string_view members{};
    /// If it is a fusion, a letter for each D. * multiplies and + adds. b adds beta times it, unless beta is 0, and s
    /// always.
    const char* terms = nullptr;
    std::string_view activation{};
};

constexpr FunctorInfo functor_infos[] = {{"pass_through", "", ""},
                                         {"relu", "", "", "relu"},
                                         {"tan_h", "", "", "tanh"},
                                         {"sigmoid", "", "", "sigmoid"},
                                         {"silu", "", "", "silu"},
                                         {"gelu", "", "", "gelu"},
                                         {"fast_gelu", "", "", "fast_gelu"},
                                         {"clamp", "low high", "", "clamp"},
                                         {"scale", "alpha", ""},
                                         {"add", "", "+"},
                                         {"add_relu", "", "+", "relu"},
                                         {"add_silu", "", "+", "silu"},
                                         {"add_fast_gelu", "", "+", "fast_gelu"},
                                         {"add_clamp", "low high", "+", "clamp"},
                                         {"scale_add", "alpha", "+"},
                                         {"bilinear", "alpha beta", "b"},
                                         {"add_add_fast_gelu", "", "++", "fast_gelu"},
                                         {"scale_add_scale_add_relu", "alpha beta", "s+", "relu"},
                                         {"multiply", "", "*"},
                                         {"multiply_add", "", "*+"},
                                         {"multiply_multiply", "", "**"},
                                         {"conv_scale", "scale_in scale_wei scale_out"},
                                         {"conv_invscale", "scale_in scale_wei scale_out"},
                                         {"conv_scale_relu", "scale_in scale_wei scale_out"},
                                         {"conv_scale_add", "scale_in scale_wei scale_out"},
                                         {"truncate", "scale low amplitude"}};

const FunctorInfo* functor_named(const FunctorName& name) {
    const auto found = std::ranges::find(functor_infos, name.view(), &FunctorInfo::name);
    return found == std::end(functor_infos) ? nullptr : found;
}

template <class... Activations>
constexpr auto names_of(TypeList<Activations...>) {
    return std::array<std::string_view, sizeof...(Activations)>{Activations::name...};
}

constexpr auto activations = names_of(epilogue::activation::All{});

/// 0 if there is none of that name.
int activation_number(std::string_view name) {
    const auto* const found = std::ranges::find(activations, name);
    return found == activations.end() ? 0 : static_cast<int>(found - activations.begin()) + 1;
}

/// Takes as many of the parts as make a fusion, and leaves the others.
Fusion take_parts(std::vector<std::string_view>& parts) {
    Fusion fusion;
    auto part = parts.begin();
    for (const FusionTensor& tensor : fusion_tensors) {
        if (part == parts.end() || *part != tensor.role) continue;
        fusion.tensors.push_back(&tensor);
        ++part;
    }
    fusion.activation = part == parts.end() ? 0 : activation_number(*part);
    parts.erase(parts.begin(), part + (fusion.activation == 0 ? 0 : 1));
    return fusion;
}

/// The letters of FunctorInfo::terms.
std::string terms_of(const Fusion& fusion) {
    std::string terms;
    for (const FusionTensor* tensor : fusion.tensors) terms += tensor->multiplies ? '*' : tensor->has_rows ? 'b' : '+';
    return terms;
}

/// The bounds let a kernel treat ReLU, and no activation at all, as a clamp.
void set_values(FusedSteps& steps, const FusionValues& values) {
    steps.alpha = values.alpha;
    steps.beta = values.beta;
    steps.values = values.activation;
    const bool is_relu = steps.activation == activation_number("relu");
    if (is_relu || steps.activation == 0) steps.values = {.low = is_relu ? 0 : -INFINITY, .high = INFINITY};
    steps.only_clamps = is_relu || steps.activation == 0 || steps.activation == activation_number("clamp");
}

FusionValues values_of(const FunctorName& epilogue, const FunctorValue& given) {
    if (given.name() == FusionValues::name && fusion_named(epilogue)) return given.bytes().as<FusionValues>();
    const std::vector<std::string_view> members = members_of(epilogue);
    if (given.empty() && !members.empty())
        reject("epilogue ", epilogue.view(), " has parameters; set Arguments::epilogue");
    if (!given.empty() && given.name() != epilogue)
        reject("Arguments::epilogue is ", given.name().view(), " but the signature has ", epilogue.view());
    FusionValues values;
    const auto floats = given.bytes().as<std::array<float, 8>>();
    for (std::size_t i = 0; i < members.size(); ++i) set_member(values, members[i], floats[i]);
    return values;
}

}  // namespace

std::optional<Fusion> fusion_named(const FunctorName& name) {
    std::vector<std::string_view> parts = split(name.view(), '+');
    if (parts.empty()) return std::nullopt;
    const Fusion fusion = take_parts(parts);
    return parts.empty() ? std::optional(fusion) : std::nullopt;
}

bool is_fusion_functor(std::string_view name) {
    return std::ranges::any_of(
        functor_infos, [&](const FunctorInfo& functor) { return functor.name == name && functor.terms != nullptr; });
}

std::optional<FusedSteps> steps_of(const Signature& signature) {
    if (signature.epilogue == FunctorName{} || info_of(signature.op).layout_of_d == nullptr) return std::nullopt;
    const FunctorInfo* const functor = functor_named(signature.epilogue);
    const std::optional<Fusion> fusion = fusion_named(signature.epilogue);
    if (!fusion && (functor == nullptr || functor->terms == nullptr)) return std::nullopt;
    const std::string terms = fusion ? terms_of(*fusion) : functor->terms;
    if (terms.size() != signature.ds.size()) return std::nullopt;

    FusedSteps steps{.form = FusedSteps::Form::general, .terms = static_cast<std::uint8_t>(terms.size())};
    steps.activation = fusion ? fusion->activation : activation_number(functor->activation);
    for (int i = 0; i < steps.terms; ++i) {
        const Operand d = signature.ds[i];
        if (d.type != signature.out.type && d.type != DataType::f32) return std::nullopt;
        if (d.type != signature.out.type) steps.set(i, FusedSteps::is_f32);
        if (d.layout == Layout::col) steps.set(i, FusedSteps::is_column_major);
        if (terms[i] != '+') steps.set(i, terms[i] == '*' ? FusedSteps::multiplies : FusedSteps::times_beta);
    }
    set_values(steps, {});
    return steps;
}

std::optional<Signature> unfused(const Signature& signature) {
    if (!steps_of(signature)) return std::nullopt;
    Signature plain = signature;
    plain.ds = {};
    plain.epilogue = {};
    return plain;
}

FusedSteps steps_with(const ProblemData& problem, const FunctorValue& values) {
    FusedSteps steps = problem.steps;
    const FunctorName& epilogue = problem.signature.epilogue;
    if (steps.form == FusedSteps::Form::plain && values.empty()) return steps;
    set_values(steps, values_of(epilogue, values));
    const FunctorInfo* const functor = steps.beta == 0 ? functor_named(epilogue) : nullptr;
    for (int i = 0; steps.beta == 0 && i < steps.terms; ++i) {
        if (steps.has(i, FusedSteps::times_beta) && (functor == nullptr || functor->terms[i] == 'b'))
            steps.set(i, FusedSteps::is_ignored);
    }
    return steps;
}

std::vector<std::string_view> members_of(const FunctorName& functor) {
    const FunctorInfo* const info = functor_named(functor);
    return split(info == nullptr ? "" : info->members, ' ');
}

bool set_member(FusionValues& values, std::string_view name, float value) {
    float* const member = name == "alpha"   ? &values.alpha
                          : name == "beta"  ? &values.beta
                          : name == "low"   ? &values.activation.low
                          : name == "high"  ? &values.activation.high
                          : name == "slope" ? &values.activation.slope
                                            : nullptr;
    if (member != nullptr) *member = value;
    return member != nullptr;
}

std::vector<Signature> usual_fusions(const Signature& plain) {
    std::vector<Signature> signatures;
    for (const FunctorInfo& functor : functor_infos) {
        if (functor.terms == nullptr) continue;
        Signature& one = signatures.emplace_back(plain);
        one.epilogue = functor.name;
        while (one.ds.size() < std::string_view(functor.terms).size()) one.ds.push_back(plain.out);
    }
    for (const std::string_view activation : activations) {
        for (const char* bias : {"", "bias+"}) signatures.push_back(with_fusion(plain, text(bias, activation)));
    }
    return signatures;
}

FunctorName tuning_name(const FunctorName& epilogue) {
    const std::optional<Fusion> fusion = fusion_named(epilogue);
    if (!fusion) return epilogue;
    const auto is_alike = [](char left, char right) { return (left == '*') == (right == '*'); };
    for (const FunctorInfo& functor : functor_infos) {
        if (functor.terms != nullptr && activation_number(functor.activation) == fusion->activation &&
            std::ranges::equal(std::string_view(functor.terms), terms_of(*fusion), is_alike))
            return functor.name;
    }
    return epilogue;
}

}  // namespace detail

std::vector<std::string_view> activation_names() { return {detail::activations.begin(), detail::activations.end()}; }

Signature with_fusion(Signature plain, std::string_view fusion) {
    const detail::OperatorInfo& info = detail::info_of(plain.op);
    if (info.layout_of_d == nullptr) detail::reject(info.name, " takes no fusion");
    if (plain.epilogue != FunctorName{} || !plain.ds.empty())
        detail::reject(to_string(plain), " already has an epilogue");
    const std::string name = detail::lower_case(std::string(fusion));
    std::vector<std::string_view> parts = detail::split(name, '+');
    if (parts.empty()) return plain;
    const std::string canonical = detail::join(parts, '+');
    const detail::Fusion taken = detail::take_parts(parts);
    if (!parts.empty()) {
        detail::reject("'", parts[0], "' is unknown or out of place in the fusion '", fusion,
                       "'; join with + any of row_scale column_scale bias residual, in that order, and last one of: ",
                       detail::join(detail::activations, ' '));
    }
    for (const detail::FusionTensor* tensor : taken.tensors) {
        plain.ds.push_back({tensor->multiplies ? DataType::f32 : plain.out.type,
                            info.layout_of_d(plain, tensor->has_rows, tensor->has_columns)});
    }
    plain.epilogue = std::string_view(canonical);
    return plain;
}

}  // namespace ck
