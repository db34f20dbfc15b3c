#include "core/pointers.hpp"

#include <algorithm>

namespace ck {
namespace detail {
namespace {

/// `Holder` is Arguments or GroupPointers. Calls act(its member), if it has one for the slot.
template <class Holder, class Act>
void with_product_member(Holder& holder, Slot slot, Act act) {
    if (slot == Slot::a) act(holder.a);
    if (slot == Slot::b) act(holder.b);
    if (slot == Slot::out) act(holder.out);
    const int d = static_cast<int>(slot) - static_cast<int>(Slot::d0);
    if (d >= 0 && d < std::ssize(holder.ds)) act(holder.ds[d]);
}

template <class AnyArguments, class Act>
void with_member(const ProblemData& problem, const TensorExtent& tensor, AnyArguments& arguments, Act act) {
    if (!problem.groups.empty()) return with_product_member(arguments.groups[tensor.group], tensor.slot, act);
    with_product_member(arguments, tensor.slot, act);
    if (tensor.slot == Slot::indices) act(arguments.indices);
    if (tensor.slot == Slot::a_addend) act(arguments.a_addend.data);
    if (tensor.slot == Slot::b_addend) act(arguments.b_addend.data);
    if (tensor.slot != Slot::by_role) return;
    const auto found = std::ranges::find(arguments.others, tensor.role, &RolePointer::role);
    if (found != arguments.others.end()) act(found->data);
}

}  // namespace

const void* pointer_to(const ProblemData& problem, const TensorExtent& tensor, const Arguments& arguments) {
    const void* pointer = nullptr;
    with_member(problem, tensor, arguments, [&](const void* member) { pointer = member; });
    return pointer;
}

void* pointer_named(const ProblemData& problem, const Arguments& arguments, std::string_view role) {
    const auto found = std::ranges::find(problem.tensors, role, &TensorInfo::role);
    return found == problem.tensors.end() || found->bytes == 0
               ? nullptr
               : const_cast<void*>(pointer_to(problem, *found, arguments));
}

void set_pointer(const ProblemData& problem, const TensorExtent& tensor, Arguments& arguments, const void* data) {
    with_member(problem, tensor, arguments, [&](auto& member) { member = const_cast<void*>(data); });
}

Arguments blank_arguments(const ProblemData& problem) {
    Arguments arguments;
    while (arguments.ds.size() < problem.signature.ds.size()) arguments.ds.push_back(nullptr);
    arguments.groups.assign(problem.groups.size(), {.ds = arguments.ds});
    for (const TensorExtent& tensor : problem.tensors) {
        if (tensor.slot == Slot::by_role) arguments.others.push_back({tensor.role});
    }
    return arguments;
}

}  // namespace detail

Arguments arguments_by_role(const Problem& problem, const std::vector<RolePointer>& pointers) {
    const detail::ProblemData& data = problem.data();
    Arguments arguments = detail::blank_arguments(data);
    for (const RolePointer& pointer : pointers) {
        const auto group = std::ranges::equal_range(data.tensors, pointer.group, {}, &TensorInfo::group);
        if (group.empty()) detail::reject("the problem has no group ", pointer.group);
        const auto tensor = std::ranges::find(group, pointer.role, &TensorInfo::role);
        if (tensor == group.end()) {
            std::string roles;
            for (const TensorInfo& one : group) roles += detail::text(" ", one.role);
            detail::reject("the problem has no tensor '", pointer.role, "'; its roles are:", roles);
        }
        detail::set_pointer(data, *tensor, arguments, pointer.data);
    }
    return arguments;
}

}  // namespace ck
