#include "cli/flag_values.hpp"
#include "ops/norm/tasks.hpp"

namespace ck::profiler {

NormTask::NormTask(const Signature& signature, const NormShape& shape, const Constants& constants)
    : RoleTask(make_norm_problem(signature, shape), constants), given_(shape) {
    const NormShape& own = norm_shape(problem());
    list_tensors([&](std::string_view role) -> Place {
        const Sizes all = axes_of(own.lengths);
        if (role == "a") return {own.lengths, all, own.x};
        if (role == "b" || role == "out")
            return {own.lengths, all, role == "out" && signature.op == Operator::norm_bwd ? own.dx : own.y};
        if (role == "residual" || role == "sum") return {own.lengths, all, *own.residual};
        if (role.starts_with("weight") || role.starts_with("bias"))
            return {own.lengths, own.parameter_axes, own.parameters};
        return {own.lengths, axes_of(own.lengths, own.axes), own.statistics};
    });
}

std::string NormTask::line() const {
    const Signature& signature = problem().signature();
    const NormShape& shape = norm_shape(problem());
    std::vector<std::string> small;
    for (const auto& [name, member] : small_norm_tensors) {
        if (shape.*member) small.push_back(fmt::format("{}:{}", name, flag_value(*(shape.*member))));
    }
    const auto axes = [](const char* flag, const Sizes& list) {
        return list.empty() ? fmt::format(" --{} none", flag) : sizes_flag(flag, list);
    };
    const auto flag = [](bool is_set, const char* name) { return is_set ? fmt::format(" --{}", name) : ""; };
    return fmt::format("norm --kind {} --dir {} --dtype {}", signature.a_functor == "rms" ? "rms" : "layer",
                       signature.op == Operator::norm_fwd ? "fwd" : "bwd", flag_value(signature.a[0].type)) +
           sizes_flag("shape", shape.lengths) + axes("axes", shape.axes) +
           axes("parameter-axes", shape.parameter_axes) +
           (small.empty() ? " --with none" : fmt::format(" --with {}", fmt::join(small, ","))) +
           (signature.out.type == signature.a[0].type
                ? ""
                : fmt::format(" --out-dtype {}", flag_value(signature.out.type))) +
           sizes_flag("x-strides", given_.x.strides) + sizes_flag("y-strides", given_.y.strides) +
           sizes_flag("dx-strides", given_.dx.strides) + sizes_flag("parameter-strides", given_.parameters.strides) +
           sizes_flag("statistic-strides", given_.statistics.strides) + flag(shape.residual.has_value(), "residual") +
           sizes_flag("residual-strides", given_.residual.value_or(TensorStorage{}).strides) +
           flag(shape.has_sum, "sum") + flag(shape.has_scales, "scales") + flag(shape.uses_running, "inference") +
           flag(shape.is_running_biased, "biased") + flag(!shape.has_output, "no-output") + common_flags();
}

void NormTask::complete_inputs(std::span<const TensorView> views) const {
    const std::vector<TensorSpec> specs = inputs();
    for (std::size_t i = 0; i < specs.size(); ++i) {
        if (specs[i].name == "running_variance")
            (Values(views[i], specs[i].lengths).with(Step::magnitude) + 0.25).copy_to(views[i]);
    }
}

RoleTask::Named NormTask::reference(const Named& inputs) const {
    return problem().signature().op == Operator::norm_fwd ? forward(inputs) : backward(inputs);
}

RoleTask::Named NormTask::forward(const Named& inputs) const {
    const NormShape& shape = norm_shape(problem());
    const auto input_or = [&](const char* role, double absent) {
        return inputs.contains(role) ? inputs.at(role) : absent;
    };
    const double length = count_along(shape.lengths, shape.axes), momentum = constants().momentum;
    const auto average = [&](const Values& values) { return values.folded(Step::add, shape.axes) / length; };

    const Values x = inputs.at("a") + input_or("residual", 0);
    const Values mean = shape.uses_running                         ? inputs.at("running_mean")
                        : problem().signature().a_functor == "rms" ? 0
                                                                   : average(x);
    const Values centred = x - mean;
    const Values variance = shape.uses_running ? inputs.at("running_variance") : average(centred * centred);
    const Values inverse_deviation = (variance + constants().epsilon).with(Step::power, -0.5);
    Named results{{"sum", x}, {"mean", mean}, {"inverse_deviation", inverse_deviation}};
    if (shape.running && !shape.uses_running) {
        const double unbiasing = shape.is_running_biased || length < 2 ? 1 : length / (length - 1);
        const auto updated = [&](const char* role, const Values& own) {
            results.emplace(role, length == 0 ? inputs.at(role) : inputs.at(role) * (1 - momentum) + own * momentum);
        };
        updated("running_mean", mean);
        updated("running_variance", variance * unbiasing);
    }

    Values y = activated_and_scaled(centred * inverse_deviation * input_or("weight", 1) + input_or("bias", 0));
    const DataType type = problem().signature().out.type;
    if (shape.has_scales) {
        const double largest = type == DataType::i8 ? 127 : type == DataType::f8_ocp ? 448 : 240;
        const Values scales =
            y.with(Step::magnitude).folded(Step::maximum, shape.axes).with(Step::maximum, 1e-4) / largest;
        results.emplace("scales", scales);
        y = y / scales;
    }
    results.emplace("out", type == DataType::i8 ? y.with(Step::replace_nan, 0).with(Step::half_away) : y);
    return results;
}

RoleTask::Named NormTask::backward(const Named& inputs) const {
    const NormShape& shape = norm_shape(problem());
    const auto average = [&](const Values& values) {
        return values.folded(Step::add, shape.axes) / count_along(shape.lengths, shape.axes);
    };
    const Values &dy = inputs.at("b"), &inverse_deviation = inputs.at("inverse_deviation");
    const Values normalised = (inputs.at("a") - (shape.mean ? inputs.at("mean") : 0)) * inverse_deviation;
    const Values weighed = dy * (shape.weight ? inputs.at("weight") : 1);
    const Values dx = (weighed - (shape.mean ? average(weighed) : 0) - normalised * average(weighed * normalised)) *
                      inverse_deviation;
    const Sizes summed = axes_of(shape.lengths, shape.parameter_axes);
    return {{"out", dx * constants().alpha},
            {"weight_gradient", (dy * normalised).folded(Step::add, summed)},
            {"bias_gradient", dy.folded(Step::add, summed)}};
}

Tolerance NormTask::tolerance(Fill fill, std::size_t output) const {
    const NormShape& shape = norm_shape(problem());
    const std::string name = outputs()[output].name;
    const double bound = fill_bound(fill, DataType::f32), normalised = 2 * bound * bound;
    if (name.ends_with("_gradient")) {
        const double terms = count_along(shape.lengths, axes_of(shape.lengths, shape.parameter_axes));
        return {unit() * bound * normalised * (8 + terms / 4), 16 * unit()};
    }
    if (problem().signature().op == Operator::norm_bwd)
        return {8 * unit() * std::pow(bound, 3) * normalised * normalised};
    if (name != "out" && name != "scales")
        return {16 * unit() * bound * bound, name == "inverse_deviation" ? 1024 * unit() : 64 * unit()};
    // Where values lie close together, the roundoff of their mean is divided by the root of epsilon.
    const double own = 4 * unit() * bound * bound * std::abs(constants().gain) / std::sqrt(constants().epsilon);
    if (!shape.has_scales) return {own, 64 * unit()};
    return {name == "out" ? 0.05 : own / 127, 64 * unit()};
}

}  // namespace ck::profiler
