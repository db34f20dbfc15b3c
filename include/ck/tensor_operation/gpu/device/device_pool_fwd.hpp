// The pooling operators. Lengths and strides come in the order N, C, spatial, and the output is always overwritten.
#pragma once

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/reduction_enums.hpp"

namespace ck::tensor_operation::device {

template <index_t InOutRank, index_t WindowRank, class InDataType, class OutDataType, class IndexDataType,
          class InLayout, class OutLayout, ReduceTensorOp ReduceOpId, bool OutputIndex>
struct DevicePoolFwd : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* in, void* out, void* indices, std::vector<index_t> in_lengths, std::vector<index_t> window_lengths,
        std::vector<index_t> out_lengths, std::vector<index_t> in_strides, std::vector<index_t> out_strides,
        std::vector<index_t> index_strides, std::vector<index_t> window_strides, std::vector<index_t> dilations,
        std::vector<index_t> left_pads, std::vector<index_t> right_pads, std::vector<index_t> pooling_dims) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

/// The buffers are flat arrays. The window only tells whether an index may come twice.
template <class DOutDataType, class IndexDataType, class DInDataType>
struct DeviceMaxPoolBwd : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* dout, const void* indices, void* din,
                                                              index_t dout_length, index_t din_length,
                                                              std::vector<index_t> window_lengths,
                                                              std::vector<index_t> window_strides,
                                                              std::vector<index_t> dilations) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <index_t NDimSpatial, class DOutDataType, class DInDataType, class DOutLayout, class DInLayout>
struct DeviceAvgPoolBwd : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* dout, void* din, std::vector<index_t> dout_lengths, std::vector<index_t> din_lengths,
        std::vector<index_t> dout_strides, std::vector<index_t> din_strides, std::vector<index_t> window_lengths,
        std::vector<index_t> window_strides, std::vector<index_t> dilations, std::vector<index_t> left_pads,
        std::vector<index_t> right_pads) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

}  // namespace ck::tensor_operation::device
