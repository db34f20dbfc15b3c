// The convolutions of one group as views of the convolution problem.
#pragma once

#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward.hpp"
#include "ck/tensor_operation/gpu/device/device_conv_fwd.hpp"

namespace ck::detail {

/// These operators have no strides, so the tags alone say where the elements lie. Others have no instances.
template <index_t Rank, class... Layouts>
inline constexpr bool is_channels_last = [] {
    using namespace tensor_layout::convolution;
    using Known =
        std::conditional_t<Rank == 1, Tuple<NWC, KXC, NWK>,
                           std::conditional_t<Rank == 2, Tuple<NHWC, KYXC, NHWK>, Tuple<NDHWC, KZYXC, NDHWK>>>;
    return std::is_same_v<Tuple<Layouts...>, Known>;
}();

template <index_t Rank, class L0, class L1, class L2, class In, class Wei, class Out, class InOp, class WeiOp,
          class OutOp>
class Adapter<typed::DeviceConvFwd<Rank, L0, L1, L2, In, Wei, Out, InOp, WeiOp, OutOp>> final
    : public TypedOperator<typed::DeviceConvFwd<Rank, L0, L1, L2, In, Wei, Out, InOp, WeiOp, OutOp>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (!is_channels_last<Rank, L0, L1, L2>) return std::nullopt;
        return typed_conv_signature<Operator::conv_fwd, Tuple<In>, Tuple<Wei>, Tuple<>, Out, InOp, WeiOp, OutOp, In,
                                    Wei>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* in, const void* wei, void* out,
                                                      CK_PACKED_CONV_PARAMETERS) override {
        return make_packed_conv_argument(
            signature().value(), Rank,
            {1, n, c, k, sizes_of(input_lengths),
             window_of(filter_lengths, filter_strides, dilations, left_pads, right_pads), sizes_of(output_lengths)},
            {in, wei, {}, out, functor_value(out_op)});
    }
};

template <index_t Rank, class L0, class L1, class L2, class In, class Wei, class Out, class InOp, class WeiOp,
          class OutOp>
class Adapter<typed::DeviceConvBwdData<Rank, L0, L1, L2, In, Wei, Out, InOp, WeiOp, OutOp>> final
    : public TypedOperator<typed::DeviceConvBwdData<Rank, L0, L1, L2, In, Wei, Out, InOp, WeiOp, OutOp>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (!is_channels_last<Rank, L0, L1, L2>) return std::nullopt;
        return typed_conv_signature<Operator::conv_bwd_data, Tuple<Out>, Tuple<Wei>, Tuple<>, In, OutOp, WeiOp, InOp,
                                    Out, Wei>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(void* in, const void* wei, const void* out,
                                                      CK_PACKED_CONV_PARAMETERS) override {
        return make_packed_conv_argument(
            signature().value(), Rank,
            {1, n, c, k, sizes_of(input_lengths),
             window_of(filter_lengths, filter_strides, dilations, left_pads, right_pads), sizes_of(output_lengths)},
            {out, wei, {}, in, functor_value(in_op)});
    }
};

}  // namespace ck::detail
