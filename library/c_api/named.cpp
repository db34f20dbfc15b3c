// The entries that take shapes and arguments by name, and so know no operator.
#include "c_api/named.hpp"

#include <algorithm>
#include <array>

#include "core/fusions.hpp"
#include "core/operator_info.hpp"

namespace ck::c {
namespace {

bool set_constant(Constants& constants, std::string_view name, double value) {
    // clang-format off
    if (name == "alpha") constants.alpha = value;
    else if (name == "beta") constants.beta = value;
    else if (name == "epsilon") constants.epsilon = static_cast<float>(value);
    else if (name == "momentum") constants.momentum = static_cast<float>(value);
    else if (name == "gain") constants.gain = static_cast<float>(value);
    else if (name == "scale") constants.scale = static_cast<float>(value);
    else return false;
    // clang-format on
    return true;
}

/// The values of a fusion, Constants, or the members of one of the library's functors.
class EpilogueValues {
public:
    explicit EpilogueValues(const FunctorName& epilogue)
        : epilogue_(epilogue), is_fusion_(detail::fusion_named(epilogue)), members_(detail::members_of(epilogue)) {}

    /// False if the epilogue has no such value.
    bool set(std::string_view name, double value) {
        if (epilogue_ == Constants::name) return set_constant(constants_, name, value);
        if (is_fusion_) return detail::set_member(fusion_, name, static_cast<float>(value));
        const auto found = std::ranges::find(members_, name);
        if (found != members_.end()) given_[found - members_.begin()] = static_cast<float>(value);
        return found != members_.end();
    }

    FunctorValue value() const {
        if (epilogue_ == Constants::name) return constants_;
        if (is_fusion_) return fusion_;
        std::array<float, 8> floats{};
        for (std::size_t i = 0; i < members_.size(); ++i) {
            const std::optional<float> member = given_[i];
            if (!member) reject(epilogue_.view(), " needs the argument ", members_[i]);
            floats[i] = *member;
        }
        return members_.empty() ? FunctorValue{} : FunctorValue(epilogue_, detail::FunctorBytes::of(floats));
    }

private:
    FunctorName epilogue_;
    bool is_fusion_;
    std::vector<std::string_view> members_;
    FusionValues fusion_;
    Constants constants_;
    std::array<std::optional<float>, 8> given_;
};

Arguments named_arguments(const Problem& problem, const ck_argument* given, std::size_t count) {
    const Signature& signature = problem.signature();
    EpilogueValues epilogue(problem.data().kernel_signature.epilogue);
    std::vector<RolePointer> pointers;
    Workspace workspace;
    float a_scale = 1, b_scale = 1;
    for (const ck_argument& argument : list_of(given, count, "the list of arguments")) {
        const std::string_view name = required(argument.name, "an argument's name");
        if (name == "workspace") {
            if (!(argument.value >= 0 && argument.value < 0x1p63))
                reject("the workspace has ", argument.value, " bytes");
            workspace = {const_cast<void*>(argument.pointer), static_cast<std::size_t>(argument.value)};
        } else if (name == "a_scale" && signature.a.size() > 1) {
            a_scale = static_cast<float>(argument.value);
        } else if (name == "b_scale" && signature.b.size() > 1) {
            b_scale = static_cast<float>(argument.value);
        } else if (!epilogue.set(name, argument.value)) {
            pointers.push_back({name, argument.pointer, argument.group});
        }
    }
    Arguments arguments = arguments_by_role(problem, pointers);
    arguments.epilogue = epilogue.value();
    arguments.workspace = workspace;
    arguments.a_addend.scale = a_scale;
    arguments.b_addend.scale = b_scale;
    return arguments;
}

TensorInfo tensor_at(const ck_problem* problem, std::size_t index) {
    if (index >= ck_problem_tensor_count(problem)) return {};
    return problem->problem.data().tensors[index];
}

}  // namespace

detail::ShapeFields fields_of(const ck_field* fields, std::size_t count) {
    detail::ShapeFields all;
    for (const ck_field& field : list_of(fields, count, "the list of fields")) {
        const auto values = list_of(field.values, field.count, required(field.name, "a field's name"));
        all.set(field.name, {values.begin(), values.end()});
    }
    return all;
}

}  // namespace ck::c

ck_status ck_problem_create(const char* signature, const ck_field* fields, size_t count, ck_problem** problem) {
    using namespace ck::c;
    return create(problem, [&] {
        const ck::Signature own = ck::parse_signature(required(signature, "the signature"));
        ck::detail::ShapeFields shape = fields_of(fields, count);
        ck::Problem made = ck::detail::info_of(own.op).make_problem(own, shape);
        shape.require_all_known();
        return made;
    });
}

void ck_problem_destroy(ck_problem* problem) { delete problem; }

size_t ck_problem_tensor_count(const ck_problem* problem) {
    return problem == nullptr ? 0 : problem->problem.data().tensors.size();
}

const char* ck_problem_tensor_role(const ck_problem* problem, size_t index) {
    return ck::c::tensor_at(problem, index).role;
}

const char* ck_problem_tensor_type(const ck_problem* problem, size_t index) {
    // The names are literals, and so end in a zero.
    return index < ck_problem_tensor_count(problem) ? to_string(ck::c::tensor_at(problem, index).type).data()
                                                    : "";  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

size_t ck_problem_tensor_bytes(const ck_problem* problem, size_t index) {
    return ck::c::tensor_at(problem, index).bytes;
}

int ck_problem_tensor_group(const ck_problem* problem, size_t index) { return ck::c::tensor_at(problem, index).group; }

int ck_problem_tensor_is_output(const ck_problem* problem, size_t index) {
    return ck::c::tensor_at(problem, index).is_output() ? 1 : 0;
}

ck_status ck_run_named(const ck_problem* problem, const ck_argument* arguments, size_t count, void* stream) {
    using namespace ck::c;
    return guarded([&] {
        ck::run(problem_in(problem), named_arguments(problem_in(problem), arguments, count),
                static_cast<hipStream_t>(stream));
    });
}

ck_status ck_tune_named(const ck_problem* problem, const ck_argument* arguments, size_t count,
                        size_t max_workspace_bytes) {
    using namespace ck::c;
    return guarded([&] {
        ck::tune(problem_in(problem), named_arguments(problem_in(problem), arguments, count),
                 {.max_workspace_bytes = max_workspace_bytes});
    });
}

ck_status ck_plan_launch_named(const ck_plan* plan, const ck_argument* arguments, size_t count, void* stream) {
    using namespace ck::c;
    return guarded([&] {
        plan_in(plan).launch(named_arguments(plan_in(plan).problem(), arguments, count),
                             static_cast<hipStream_t>(stream));
    });
}
