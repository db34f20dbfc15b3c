// out = functor(in) for each element. One list of lengths serves every tensor, so the strides express a permutation.
#pragma once

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::tensor_operation::device {

template <class InDataTypeTuple, class OutDataTypeTuple, class ElementwiseOperation, index_t NumDim>
struct DeviceElementwise : BaseOperator {
    static constexpr int NumInput = InDataTypeTuple::Size();
    static constexpr int NumOutput = OutDataTypeTuple::Size();

    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::array<index_t, NumDim> lengths, std::array<std::array<index_t, NumDim>, NumInput> in_strides,
        std::array<std::array<index_t, NumDim>, NumOutput> out_strides, std::array<const void*, NumInput> inputs,
        std::array<void*, NumOutput> outputs, ElementwiseOperation functor) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class InDataTypeTuple, class OutDataTypeTuple, class ElementwiseOperation, index_t NumDim>
using DeviceElementwisePtr =
    std::unique_ptr<DeviceElementwise<InDataTypeTuple, OutDataTypeTuple, ElementwiseOperation, NumDim>>;

}  // namespace ck::tensor_operation::device
