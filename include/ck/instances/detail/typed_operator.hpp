// What the operators of the typed interface share: each is a view of an Instance, or of the library's pick.
#pragma once

#include <atomic>
#include <optional>

#include "ck/instances/arguments.hpp"
#include "ck/instances/instance.hpp"
#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/data_type.hpp"

namespace ck::detail {

using tensor_operation::device::BaseArgument;
using tensor_operation::device::BaseInvoker;

struct Composition;
struct GroupRecords;

/// Programs make an argument before asking whether it is supported, so an invalid one is kept with its reason.
struct CK_API TypedArgument : BaseArgument {
    static constexpr std::size_t unknown_bytes = SIZE_MAX;

    std::optional<Problem> problem;
    std::string invalid_reason;
    Arguments arguments;
    Knobs knobs;
    /// Of an operator that takes more launches than that of `problem`.
    std::shared_ptr<const Composition> composition;
    /// Of groups that are described on the device. `problem` then only stands in for them.
    std::shared_ptr<GroupRecords> table;
    /// A workspace comes without its size. All that is known is GetWorkSpaceSize's last answer when it was handed over.
    mutable std::atomic<std::size_t> reported_bytes{unknown_bytes};
    std::size_t workspace_bytes = unknown_bytes;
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

/// One element of a factory's list.
struct TypedEntry {
    TypedEntry(Instance own) : instance(own), signature(own.signature()) {}
    explicit TypedEntry(const Signature& of_list) : signature(of_list) {}

    /// Without one, each problem runs on the library's pick.
    std::optional<Instance> instance;
    Signature signature;
};

/// The pick, and then the instances. There is no pick without instances.
CK_API std::vector<TypedEntry> typed_entries(const Signature& signature);
CK_API std::string typed_name(const TypedEntry& entry);
CK_API std::string typed_id(const TypedEntry& entry);

CK_API Support typed_support(std::optional<Instance> instance, const BaseArgument* argument);
CK_API std::size_t typed_workspace_bytes(std::optional<Instance> instance, const BaseArgument* argument);
CK_API void set_typed_workspace(BaseArgument* argument, void* workspace);
CK_API std::unique_ptr<BaseInvoker> make_typed_invoker(std::optional<Instance> instance);

/// For the setters of an operator. Throws an Error if MakeArgumentPointer did not make it.
CK_API TypedArgument& typed_argument(BaseArgument* argument);

template <class DeviceOp>
class TypedOperator : public DeviceOp {
public:
    static constexpr bool lists_instances = true;

    explicit TypedOperator(const TypedEntry& entry) : entry_(entry) {}

    bool IsSupportedArgument(const BaseArgument* argument) override {
        return static_cast<bool>(typed_support(entry_.instance, argument));
    }
    std::string GetRefusalReason(const BaseArgument* argument) const override {
        return typed_support(entry_.instance, argument).reason();
    }
    std::string GetTypeString() const override { return typed_name(entry_); }
    std::string GetTypeIdName() const override { return typed_id(entry_); }
    std::string GetInstanceString() const override { return this->GetTypeIdName(); }
    std::size_t GetWorkSpaceSize(const BaseArgument* argument) const override {
        return typed_workspace_bytes(entry_.instance, argument);
    }
    void SetWorkSpacePointer(BaseArgument* argument, void* workspace,
                             const StreamConfig& = StreamConfig{}) const override {
        set_typed_workspace(argument, workspace);
    }
    std::unique_ptr<BaseInvoker> MakeInvokerPointer() override { return make_typed_invoker(entry_.instance); }

private:
    TypedEntry entry_;
};

/// Implements a DeviceOp over a TypedEntry. Each operator's header in ck/library specialises it.
template <class DeviceOp>
class Adapter;

template <class DeviceOp, class Implementation = Adapter<DeviceOp>>
std::vector<std::unique_ptr<DeviceOp>> make_operators() {
    std::vector<std::unique_ptr<DeviceOp>> operators;
    if (const std::optional<Signature> signature = Implementation::signature()) {
        for (const TypedEntry& entry : typed_entries(*signature)) {
            if (Implementation::lists_instances || !entry.instance)
                operators.push_back(std::make_unique<Implementation>(entry));
        }
    }
    return operators;
}

template <class Scalar, class = void>
inline constexpr bool has_data_type = false;
template <class Scalar>
inline constexpr bool has_data_type<Scalar, std::void_t<decltype(data_type_of<Scalar>::value)>> = true;

template <class Functor, class = void>
inline constexpr bool has_name = false;
template <class Functor>
inline constexpr bool has_name<Functor, std::void_t<decltype(FunctorName(Functor::name))>> = true;

/// A functor may stand for one of the library's, whose name it then has. Its `library_form` gives that one's values.
template <class Functor, class = void>
inline constexpr bool has_library_form = false;
template <class Functor>
inline constexpr bool has_library_form<Functor, std::void_t<decltype(&Functor::library_form)>> = true;

/// Functors that share a name state their `Ds`, so that one does not find the instances of another.
template <class Functor, class Ds, class = void>
inline constexpr bool takes_ds = true;
template <class Functor, class Ds>
inline constexpr bool takes_ds<Functor, Ds, std::void_t<typename Functor::Ds>> =
    std::is_same_v<Ds, typename Functor::Ds>;

template <class Functor>
FunctorValue functor_value([[maybe_unused]] const Functor& functor) {
    if constexpr (has_name<Functor> && has_library_form<Functor>) {
        return functor.library_form();
    } else if constexpr (has_name<Functor>) {
        return functor;
    } else {
        return {};
    }
}

}  // namespace ck::detail
