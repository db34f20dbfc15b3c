// What the operators of torch.ops.ck for inference share. PyTorch has nothing to fall back on, so a call that the
// library refuses is an error.
#pragma once

#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include "route.hpp"

namespace ck::pytorch {

using Given = c10::ArrayRef<c10::IValue>;
/// Tensors like the results of the operator of that name, with sizes that may be symbols.
using EmptyResults = torch::jit::Stack (*)(std::string_view name, Given given);

inline void require_sizes(const View& view, const char* name, const Sizes& sizes, at::ScalarType type) {
    TORCH_CHECK_VALUE(view.exists(), name, " is missing");
    TORCH_CHECK_VALUE(view.sizes == sizes && view.type == type, name, " is ", view.type, " ",
                      c10::IntArrayRef(view.sizes), " but must be ", type, " ", c10::IntArrayRef(sizes));
}

/// With no gaps, aligned, and of that type.
inline View dense(Call& call, const View& view, at::ScalarType type) {
    if (view.type == type && view.alignment == 16) return call.packed(view);
    View copy = call.make(view.sizes, packed_strides(view.sizes), type);
    call.recipe.made.back().copy_of = view.slot;
    return copy;
}

inline Slot checked(Call& call, std::size_t index, const char* name, const Sizes& sizes, at::ScalarType type) {
    require_sizes(call.tensor(index), name, sizes, type);
    return dense(call, call.tensor(index), type).slot;
}

/// Indices of either width, or floats of any.
inline Slot converted(Call& call, std::size_t index, const char* name, const Sizes& sizes, at::ScalarType type) {
    const View view = call.tensor(index);
    require_sizes(view, name, sizes, at::isFloatingType(view.type) == at::isFloatingType(type) ? view.type : type);
    return dense(call, view, type).slot;
}

inline std::string own_name(const c10::OperatorHandle& op) {
    return op.operator_name().name.substr(std::size("ck::") - 1);
}

template <EmptyResults Empty>
void replace_with_empty_results(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const std::vector<c10::IValue> given = torch::jit::pop(*stack, op.schema().arguments().size());
    for (c10::IValue& result : Empty(own_name(op), given)) stack->push_back(std::move(result));
}

template <Planner Plan, EmptyResults Empty>
void run_on_library(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    static auto* const route = new Route("ck." + own_name(op), [](Call& call) {
        try {
            Plan(call);
            pick_default(call.recipe.steps[0].problem);
        } catch (const Error& error) {
            TORCH_CHECK_VALUE(false, error.what());
        }
    });
    route->run(*stack, op.schema().arguments().size(), [&](torch::jit::Stack& own) {
        replace_with_empty_results<Empty>(op, &own);
        TORCH_CHECK_VALUE(own.back().toTensor().numel() == 0, op.operator_name().name,
                          " needs plain tensors with elements, all on one ", device_type, " device");
    });
}

template <Planner Plan, EmptyResults Empty>
void define(torch::Library& library, const char* name, const std::string& arguments) {
    library.def((name + arguments).c_str(), {at::Tag::pt2_compliant_tag});
    library.impl(name, device_key, torch::CppFunction::makeFromBoxedFunction<run_on_library<Plan, Empty>>());
    library.impl(name, c10::DispatchKey::Meta,
                 torch::CppFunction::makeFromBoxedFunction<replace_with_empty_results<Empty>>());
    library.impl(name, c10::DispatchKey::Autograd, torch::autograd::autogradNotImplementedFallback());
}

}  // namespace ck::pytorch
