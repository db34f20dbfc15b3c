// torch.ops.ck: a linear layer or a convolution, with a bias, a residual and an activation in the same launch.
#include <ATen/autocast_mode.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/add.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/hardswish.h>
#include <ATen/ops/hardtanh.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>
#include <torch/library.h>

#include "planners.hpp"
#include "route.hpp"

namespace ck::pytorch {
namespace {

using torch::jit::Stack;

at::Tensor activated(const at::Tensor& x, std::string_view name) {
    if (name == "none") return x;
    if (name == "relu") return x.relu();
    if (name == "clamp") return at::hardtanh(x, ActivationValues{}.low, ActivationValues{}.high);
    if (name == "leaky_relu") return at::leaky_relu(x, ActivationValues{}.slope);
    if (name == "gelu" || name == "fast_gelu") return at::gelu(x, name == "gelu" ? "none" : "tanh");
    if (name == "silu") return at::silu(x);
    if (name == "hardswish") return at::hardswish(x);
    if (name == "sigmoid") return x.sigmoid();
    TORCH_CHECK_VALUE(name == "tanh", "the activation is '", name, "' but must be one of: none ",
                      c10::Join(" ", activation_names()));
    return x.tanh();
}

bool is_linear(const c10::OperatorHandle& op) { return op.operator_name().name == "ck::linear"; }

/// The same from PyTorch's operators. It serves autograd, meta tensors, and whatever the library refuses.
void run_in_parts(const c10::OperatorHandle& op, Stack* stack) {
    const std::vector<c10::IValue> given = torch::jit::pop(*stack, op.schema().arguments().size());
    const at::Tensor &input = given[0].toTensor(), &weight = given[1].toTensor();
    const auto bias = given[2].toOptional<at::Tensor>(), residual = given[3].toOptional<at::Tensor>();
    at::Tensor result = is_linear(op)
                            ? at::linear(input, weight, bias)
                            : at::convolution(input, weight, bias, given[5].toIntVector(), given[6].toIntVector(),
                                              given[7].toIntVector(), false, {0}, given[8].toInt());
    if (residual && residual->defined()) {
        TORCH_CHECK_VALUE(residual->sym_sizes() == result.sym_sizes() && residual->dtype() == result.dtype(),
                          "the residual is ", residual->dtype(), " ", residual->sym_sizes(), " but the result ",
                          result.dtype(), " ", result.sym_sizes());
        result = at::add(result, *residual);
    }
    const at::MemoryFormat format = is_linear(op) ? at::MemoryFormat::Contiguous : input.suggest_memory_format();
    stack->emplace_back(activated(result, given[4].toStringView()).contiguous(format));
}

void run_fused(const c10::OperatorHandle& op, Stack* stack) {
    static auto* const linear = new Route("ck.linear", plan_fused_linear);
    static auto* const convolution = new Route("ck.convolution", plan_fused_convolution);
    (is_linear(op) ? linear : convolution)->run(*stack, op.schema().arguments().size(), [&](Stack& own) {
        run_in_parts(op, &own);
    });
}

/// A backward pass needs what comes before the activation, which the fused kernel does not keep.
void run_under_autograd(const c10::OperatorHandle& op, c10::DispatchKeySet keys, Stack* stack) {
    for (const c10::IValue& argument : torch::jit::last(*stack, op.schema().arguments().size())) {
        if (!argument.isTensor() || !argument.toTensor().defined()) continue;
        const at::Tensor& tensor = argument.toTensor();
        if ((at::GradMode::is_enabled() && tensor.requires_grad()) || tensor._fw_grad(0).defined())
            return run_in_parts(op, stack);
    }
    const at::AutoDispatchBelowADInplaceOrView guard;
    op.redispatchBoxed(keys & c10::after_ADInplaceOrView_keyset, stack);
}

template <c10::DeviceType Device>
void run_under_autocast(const c10::OperatorHandle& op, Stack* stack) {
    const c10::impl::ExcludeDispatchKeyGuard guard(at::autocast::get_autocast_dispatch_key_from_device_type(Device));
    for (auto argument = stack->end() - std::ssize(op.schema().arguments()); argument != stack->end(); ++argument) {
        if (argument->isTensor())
            *argument =
                at::autocast::cached_cast(at::autocast::get_autocast_dtype(Device), argument->toTensor(), Device);
    }
    op.callBoxed(stack);
}

}  // namespace

TORCH_LIBRARY(ck, library) {
    using Kernel = torch::CppFunction;
    library.def(
        "linear(Tensor input, Tensor weight, Tensor? bias=None, Tensor? residual=None, str activation=\"none\") -> "
        "Tensor",
        {at::Tag::pt2_compliant_tag});
    library.def(
        "convolution(Tensor input, Tensor weight, Tensor? bias=None, Tensor? residual=None, str activation=\"none\", "
        "int[] stride=[1], int[] padding=[0], int[] dilation=[1], int groups=1) -> Tensor",
        {at::Tag::pt2_compliant_tag});
    for (const char* name : {"linear", "convolution"}) {
        library.impl(name, c10::DispatchKey::CompositeExplicitAutograd, Kernel::makeFromBoxedFunction<run_in_parts>());
        library.impl(name, c10::DispatchKey::Meta, Kernel::makeFromBoxedFunction<run_in_parts>());
        library.impl(name, device_key, Kernel::makeFromBoxedFunction<run_fused>());
        library.impl(name, c10::DispatchKey::Autograd, Kernel::makeFromBoxedFunction<run_under_autograd>());
        library.impl(name, c10::DispatchKey::AutocastCPU,
                     Kernel::makeFromBoxedFunction<run_under_autocast<c10::kCPU>>());
        library.impl(name, c10::DispatchKey::AutocastCUDA,
                     Kernel::makeFromBoxedFunction<run_under_autocast<c10::kCUDA>>());
    }
}

}  // namespace ck::pytorch
