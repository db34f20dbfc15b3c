#include "ops/norm/role_task.hpp"

#include "cli/flag_values.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view old_prefix = "old_";

std::string role_in(const std::string& name) {
    return name.starts_with(old_prefix) ? name.substr(old_prefix.size()) : name;
}

std::string_view activation_in(const Signature& signature) {
    return signature.epilogue == FunctorName{} || signature.epilogue == Constants::name ? ""
                                                                                        : signature.epilogue.view();
}

}  // namespace

Sizes axes_of(const Sizes& lengths, const Sizes& except) {
    Sizes axes;
    for (std::int64_t axis = 0; axis < std::ssize(lengths); ++axis) {
        if (std::ranges::count(except, axis) == 0) axes.push_back(axis);
    }
    return axes;
}

Sizes only_along(const Sizes& lengths, const Sizes& axes) {
    Sizes own(lengths.size(), 1);
    for (const std::int64_t axis : axes) own[axis] = lengths[axis];
    return own;
}

double count_along(const Sizes& lengths, const Sizes& axes) {
    double count = 1;
    for (const std::int64_t axis : axes) count *= static_cast<double>(lengths[axis]);
    return count;
}

void RoleTask::list_tensors(const std::function<Place(std::string_view role)>& place_of) {
    for (const TensorInfo& tensor : problem().tensors()) {
        const Place place = place_of(tensor.role);
        TensorSpec spec{tensor.role, tensor.type, {}, place.storage.strides, tensor.alignment};
        for (const std::int64_t axis : place.axes) spec.lengths.push_back(place.lengths[axis]);
        if (spec.lengths.empty()) spec.lengths = spec.strides = {1};
        if (tensor.is_output()) outputs_.push_back(spec);
        const bool is_blended = spec.name == "out" && constants_.beta != 0;
        if (tensor.access == Access::written && !is_blended) continue;
        if (tensor.is_output()) spec.name.insert(0, old_prefix);
        inputs_.push_back(spec);
        broadcast_lengths_.push_back(only_along(place.lengths, place.axes));
    }
}

double RoleTask::bytes() const {
    double total = 0;
    for (const auto* tensors : {&inputs_, &outputs_}) {
        for (const TensorSpec& tensor : *tensors)
            total += std::min(double(tensor.count()) * size_of(tensor.type), double(tensor.span_bytes()));
    }
    return total;
}

Arguments RoleTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    std::vector<RolePointer> pointers;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!inputs_[i].name.starts_with(old_prefix)) pointers.push_back({inputs_[i].name, inputs[i].data});
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) pointers.push_back({outputs_[i].name, outputs[i].data});
    Arguments arguments = arguments_by_role(problem(), pointers);
    arguments.epilogue = constants_;
    return arguments;
}

void RoleTask::start_outputs(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto output = std::ranges::find(outputs_, role_in(inputs_[i].name), &TensorSpec::name);
        if (output != outputs_.end()) copy_tensor(inputs[i], outputs[output - outputs_.begin()]);
    }
}

void RoleTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    Named named;
    for (std::size_t i = 0; i < inputs.size(); ++i)
        named.emplace(role_in(inputs_[i].name), Values(inputs[i], broadcast_lengths_[i]));
    const Named results = reference(named);
    for (const TensorSpec& output : outputs_) expected = results.at(output.name).copy_to(expected);
}

double RoleTask::reference_scratch_bytes() const {
    constexpr int arrays_at_once = 8;
    return arrays_at_once * 8 * static_cast<double>(inputs_[0].count());
}

std::string RoleTask::common_flags() const {
    const auto flag = [&](const char* name, auto member) {
        return constants_.*member == Constants{}.*member ? "" : fmt::format(" --{} {}", name, constants_.*member);
    };
    const std::string_view activation = activation_in(problem().signature());
    return (activation.empty() ? "" : fmt::format(" --activation {}", activation)) + flag("alpha", &Constants::alpha) +
           flag("beta", &Constants::beta) + flag("epsilon", &Constants::epsilon) +
           flag("momentum", &Constants::momentum) + flag("gain", &Constants::gain);
}

Values RoleTask::activated_and_scaled(const Values& values) const {
    const std::string_view name = activation_in(problem().signature());
    if (name.empty()) return values * constants_.alpha;
    const Values inner = values * constants_.gain;
    // These operators have the default slope, and not the profiler's.
    if (name == "leaky_relu") return inner.with(Step::maximum, inner * ActivationValues{}.slope) * constants_.alpha;
    const auto number = std::ranges::find(reference_activations, name) - std::begin(reference_activations);
    return inner.with(Step::activate, static_cast<double>(number)) * constants_.alpha;
}

double RoleTask::unit() const {
    return (problem().signature().a_compute == DataType::f64 ? 0x1p-52 : 0x1p-23) *
           std::max(std::abs(constants_.alpha), 1.0);
}

}  // namespace ck::profiler
