// The convolutions of one group. Their tensors are packed and channels-last, and each list has a value for each spatial
// axis. The result is always overwritten.
#pragma once

#include <vector>

#include "ck/tensor_operation/gpu/device/device_grouped_conv_fwd_multiple_abd.hpp"
#include "ck/tensor_operation/gpu/element/element_wise_operation.hpp"

// All parameters after the three pointers.
#define CK_PACKED_CONV_PARAMETERS                                                                                 \
    index_t n, index_t k, index_t c, std::vector<index_t> input_lengths, std::vector<index_t> filter_lengths,     \
        std::vector<index_t> output_lengths, std::vector<index_t> filter_strides, std::vector<index_t> dilations, \
        std::vector<index_t> left_pads, std::vector<index_t> right_pads, [[maybe_unused]] InOp in_op,             \
        [[maybe_unused]] WeiOp wei_op, [[maybe_unused]] OutOp out_op

namespace ck::tensor_operation::device {

template <index_t Rank, class InLayout, class WeiLayout, class OutLayout, class In, class Wei, class Out, class InOp,
          class WeiOp, class OutOp>
struct DeviceConvFwd : detail::ConvOperator<Rank, Tuple<>, Tuple<>> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_in, const void* p_wei, void* p_out,
                                                              CK_PACKED_CONV_PARAMETERS) = 0;
};

/// It writes the input's gradient, and reads the output's.
template <index_t Rank, class InLayout, class WeiLayout, class OutLayout, class In, class Wei, class Out, class InOp,
          class WeiOp, class OutOp>
struct DeviceConvBwdData : detail::ConvOperator<Rank, Tuple<>, Tuple<>> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(void* p_in, const void* p_wei, const void* p_out,
                                                              CK_PACKED_CONV_PARAMETERS) = 0;
};

/// The output's functor also gets a bias, which has a value for each of its channels. The types and the rank are those
/// of the function that lists the instances.
template <class InOp, class WeiOp, class OutOp>
struct DeviceConvFwdBiasActivation : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_in, const void* p_wei, void* p_out,
                                                              const void* p_bias, CK_PACKED_CONV_PARAMETERS) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class InOp, class WeiOp, class OutOp>
using DeviceConvFwdBiasActivationPtr = std::unique_ptr<DeviceConvFwdBiasActivation<InOp, WeiOp, OutOp>>;

namespace instance {

/// Appends to `instances`. MIOpen declares this function itself, so the library exports it.
CK_API void add_device_conv2d_fwd_xdl_c_shuffle_bias_relu_nhwc_kyxc_nhwk_f16_instances(
    std::vector<DeviceConvFwdBiasActivationPtr<element_wise::PassThrough, element_wise::PassThrough,
                                               element_wise::AddRelu>>& instances);

}  // namespace instance
}  // namespace ck::tensor_operation::device
