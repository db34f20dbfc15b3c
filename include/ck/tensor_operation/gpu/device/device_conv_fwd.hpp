// The convolutions of one group. Their tensors are packed and channels-last, and each list has a value for each spatial
// axis. The result is always overwritten.
#pragma once

#include <vector>

#include "ck/tensor_operation/gpu/device/device_grouped_conv_fwd_multiple_abd.hpp"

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

}  // namespace ck::tensor_operation::device
