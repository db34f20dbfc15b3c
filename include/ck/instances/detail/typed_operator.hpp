// What the operators of the typed interface share: each is a view of an Instance.
#pragma once

#include <functional>
#include <optional>

#include "ck/instances/arguments.hpp"
#include "ck/instances/instance.hpp"
#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/data_type.hpp"

namespace ck::detail {

using tensor_operation::device::BaseArgument;
using tensor_operation::device::BaseInvoker;

/// Programs make an argument before asking whether it is supported, so an invalid one is kept with its reason.
struct CK_API TypedArgument : BaseArgument {
    std::optional<Problem> problem;
    std::string invalid_reason;
    Arguments arguments;
    Knobs knobs;
    /// If it is set, it runs before each launch.
    std::function<void(hipStream_t)> prepare;
};

CK_API std::unique_ptr<BaseArgument> make_invalid_argument(std::string reason);

/// It does not throw if `make` rejects the problem: the argument is then unsupported.
template <class MakeProblem>
std::unique_ptr<BaseArgument> make_argument(MakeProblem make, const Arguments& arguments, const Knobs& knobs = {}) {
    try {
        auto argument = std::make_unique<TypedArgument>();
        argument->problem = make();
        argument->arguments = arguments;
        argument->knobs = knobs;
        return argument;
    } catch (const Error& error) {
        return make_invalid_argument(error.what());
    }
}

CK_API Support typed_support(Instance instance, const BaseArgument* argument);
CK_API std::size_t typed_workspace_bytes(Instance instance, const BaseArgument* argument);
CK_API std::unique_ptr<BaseInvoker> make_typed_invoker(Instance instance);

template <class DeviceOp>
class TypedOperator : public DeviceOp {
public:
    explicit TypedOperator(Instance instance) : instance_(instance) {}

    bool IsSupportedArgument(const BaseArgument* argument) override {
        return static_cast<bool>(typed_support(instance_, argument));
    }
    std::string GetRefusalReason(const BaseArgument* argument) const override {
        return typed_support(instance_, argument).reason();
    }
    std::string GetTypeString() const override { return std::string(instance_.name()); }
    std::string GetTypeIdName() const override { return std::string(instance_.id()); }
    std::size_t GetWorkSpaceSize(const BaseArgument* argument) const override {
        return typed_workspace_bytes(instance_, argument);
    }
    std::unique_ptr<BaseInvoker> MakeInvokerPointer() override { return make_typed_invoker(instance_); }

private:
    Instance instance_;
};

/// Implements a DeviceOp over an Instance. Each operator's header in ck/library specialises it.
template <class DeviceOp>
class Adapter;

template <class Scalar, class = void>
inline constexpr bool has_data_type = false;
template <class Scalar>
inline constexpr bool has_data_type<Scalar, std::void_t<decltype(data_type_of<Scalar>::value)>> = true;

template <class Functor, class = void>
inline constexpr bool has_name = false;
template <class Functor>
inline constexpr bool has_name<Functor, std::void_t<decltype(FunctorName(Functor::name))>> = true;

template <class Functor>
FunctorValue functor_value([[maybe_unused]] const Functor& functor) {
    if constexpr (has_name<Functor>) {
        return functor;
    } else {
        return {};
    }
}

}  // namespace ck::detail
