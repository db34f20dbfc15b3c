// The one list of instances that programs reach by a function of the library, and not by the factory.
#include <iterator>

#include "ck/instances/detail/typed_conv.hpp"
#include "ck/tensor_operation/gpu/device/device_conv_fwd.hpp"

namespace ck::detail {
namespace {

using ConvBiasRelu = tensor_operation::device::DeviceConvFwdBiasActivation<epilogue::PassThrough, epilogue::PassThrough,
                                                                           epilogue::AddRelu>;

class ConvBiasReluAdapter final : public TypedOperator<ConvBiasRelu> {
    using InOp = epilogue::PassThrough;
    using WeiOp = epilogue::PassThrough;
    using OutOp = epilogue::AddRelu;

public:
    using TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        constexpr DataType f16 = DataType::f16;
        return conv_signature(Operator::conv_fwd, f16, f16, f16, OutOp::name, {f16});
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* in, const void* wei, void* out, const void* bias,
                                                      CK_PACKED_CONV_PARAMETERS) override {
        ConvShape shape{.n = n,
                        .c = c,
                        .k = k,
                        .input = sizes_of(input_lengths),
                        .filter = window_of(filter_lengths, filter_strides, dilations, left_pads, right_pads),
                        .output = sizes_of(output_lengths)};
        shape.ds = {{bias_storage(shape).strides, alignment_of(bias)}};
        return make_packed_conv_argument(signature().value(), 2, shape, {.a = in, .b = wei, .ds = {bias}, .out = out});
    }
};

}  // namespace
}  // namespace ck::detail

void ck::tensor_operation::device::instance::add_device_conv2d_fwd_xdl_c_shuffle_bias_relu_nhwc_kyxc_nhwk_f16_instances(
    std::vector<std::unique_ptr<ck::detail::ConvBiasRelu>>& instances) {
    auto own = ck::detail::make_operators<ck::detail::ConvBiasRelu, ck::detail::ConvBiasReluAdapter>();
    instances.insert(instances.end(), std::make_move_iterator(own.begin()), std::make_move_iterator(own.end()));
}
