#include "core/operator_info.hpp"

#include <algorithm>

#include "core/fusions.hpp"

namespace ck {

const std::vector<detail::OperatorInfo>& detail::operator_infos() {
    static const auto* const all = [] {
        auto* const listed = new std::vector(list_operators());
        std::ranges::sort(*listed, {}, &OperatorInfo::op);
        return listed;
    }();
    return *all;
}

const detail::OperatorInfo& detail::info_of(Operator op) {
    const auto found = std::ranges::find(operator_infos(), op, &OperatorInfo::op);
    if (found == operator_infos().end()) reject("there is no operator number ", static_cast<int>(op));
    return *found;
}

std::vector<Operator> all_operators() {
    std::vector<Operator> operators;
    for (const detail::OperatorInfo& info : detail::operator_infos()) operators.push_back(info.op);
    return operators;
}

std::string_view to_string(Operator op) { return detail::info_of(op).name; }

Signature detail::kernel_signature(const Signature& signature) {
    const OperatorInfo& info = info_of(signature.op);
    return info.to_kernels == nullptr ? signature : info.to_kernels(signature);
}

std::optional<Signature> detail::exact_form(const Signature& signature) {
    if (signature.a_compute != DataType::tf32 || signature.b_compute != DataType::tf32 ||
        !info_of(signature.op).f32_serves_tf32)
        return std::nullopt;
    Signature exact = signature;
    exact.a_compute = exact.b_compute = DataType::f32;
    return exact;
}

void detail::set_signature(ProblemData& problem, const Signature& signature) {
    problem.signature = signature;
    problem.kernel_signature = kernel_signature(signature);
    problem.unfused_signature = unfused(problem.kernel_signature);
    problem.steps = steps_of(problem.kernel_signature).value_or(FusedSteps{});
}

void detail::add_tensor(ProblemData& problem, const char* role, Access access, TensorExtent extent) {
    extent.role = role;
    extent.access = access;
    problem.is_empty = problem.is_empty && (!extent.is_output() || extent.bytes == 0);
    problem.tensors.push_back(std::move(extent));
}

const char* detail::role_of_d(const Signature& signature, std::size_t index) {
    constexpr const char* numbered[max_d_tensors] = {"d0", "d1", "d2", "d3"};
    const auto parts = fusion_named(signature.epilogue).value_or(Fusion{}).tensors;
    return index < parts.size() ? parts[index]->role : numbered[index];
}

void detail::add_tensor(ProblemData& problem, Slot slot, Access access, TensorExtent extent) {
    constexpr const char* roles[] = {"a", "b", "out", "indices", "a_addend", "b_addend"};
    const auto number = static_cast<std::size_t>(slot), first_d = static_cast<std::size_t>(Slot::d0);
    const char* const role = number < first_d ? roles[number] : role_of_d(problem.signature, number - first_d);
    extent.slot = slot;
    add_tensor(problem, role, access, std::move(extent));
}

void detail::add_alignments(KeyFields& key, const ProblemData& problem) {
    const auto b = std::ranges::find(problem.tensors, Slot::b, &TensorExtent::slot);
    key.add("alignments", {problem.tensor(Slot::a).alignment, b == problem.tensors.end() ? 1 : b->alignment,
                           problem.tensor(Slot::out).alignment});
}

}  // namespace ck
