#include "ck/instances/instance.hpp"

#include "core/built_for.hpp"
#include "core/fusions.hpp"
#include "core/kernel_offer.hpp"
#include "core/operator_info.hpp"
#include "core/words.hpp"

namespace ck {

std::string_view Instance::id() const { return record_->label.id; }
std::string_view Instance::name() const { return record_->label.name; }
std::string_view Instance::family() const { return record_->family->name; }
const Signature& Instance::signature() const { return record_->signature; }
bool Instance::runs_fusions() const { return record_->runs_fusions; }

bool Instance::serves(const Problem& problem) const {
    const auto computes = [&](const Signature& wanted) {
        return wanted == signature() || detail::exact_form(wanted) == signature();
    };
    const auto runs = [&](const Signature& own, const std::optional<Signature>& plain) {
        return computes(own) || (runs_fusions() && plain && computes(*plain));
    };
    const detail::Composite* const composite = detail::composite_of(problem.signature());
    if (composite == nullptr) return runs(problem.data().kernel_signature, problem.data().unfused_signature);
    return std::ranges::any_of(composite->inner_signatures(problem.signature()),
                               [&](const Signature& inner) { return runs(inner, detail::unfused(inner)); });
}

std::vector<TuningParameter> Instance::parameters() const {
    std::vector<TuningParameter> parameters;
    for (const std::string_view setting : detail::split(record_->label.parameters, ' ')) {
        const std::size_t equals = setting.find('=');
        parameters.push_back({std::string(setting.substr(0, equals)), std::string(setting.substr(equals + 1))});
    }
    return parameters;
}

std::vector<std::string> Instance::targets() const {
    const std::vector<std::string_view> names = detail::split(record_->label.targets, ' ');
    return {names.begin(), names.end()};
}

Support Instance::supports(const Problem& problem, const Device& device) const {
    if (!serves(problem)) {
        return detail::refuse("it computes ", to_string(signature()), ", not ", to_string(problem.signature()),
                              "; take instances from find_instances");
    }
    if (!detail::is_built_for(*record_, device)) {
        return detail::refuse("it is built for ", record_->label.targets, " but ", device.name, " is ",
                              device.targets.empty() ? "unknown" : device.targets.front(),
                              "; use an instance built for that");
    }
    if (problem.empty()) return {};
    return detail::support_of(*record_, problem.data(), device);
}

}  // namespace ck
