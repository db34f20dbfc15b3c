// DeviceElementwise as a view of the permute problem.
#pragma once

#include "ck/instances/detail/typed_strided.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_elementwise.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

template <class Ins, class Outs, class Functor, index_t Rank>
class Adapter<typed::DeviceElementwise<Ins, Outs, Functor, Rank>> final
    : public TypedOperator<typed::DeviceElementwise<Ins, Outs, Functor, Rank>> {
    using Axes = std::array<index_t, Rank>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if constexpr (Ins::Size() == 1 && Outs::Size() == 1 && has_name<Functor>) {
            return signature_between<tuple_element_t<0, Ins>, tuple_element_t<0, Outs>>(
                [](DataType type) { return permute_signature(type, type, Functor::name); });
        } else {
            return std::nullopt;
        }
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(Axes lengths, std::array<Axes, Ins::Size()> in_strides,
                                                      std::array<Axes, Outs::Size()> out_strides,
                                                      std::array<const void*, Ins::Size()> inputs,
                                                      std::array<void*, Outs::Size()> outputs,
                                                      Functor functor) override {
        Arguments arguments = pointers_of(inputs[0], outputs[0]);
        arguments.epilogue = functor_value(functor);
        return make_permute_argument(signature().value(),
                                     {sizes_of(lengths), {}, {sizes_of(in_strides[0])}, {sizes_of(out_strides[0])}},
                                     arguments);
    }
};

}  // namespace ck::detail
