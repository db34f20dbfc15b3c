// DeviceConvTensorRearrange as a view of the im2col and col2im problem.
#pragma once

#include "ck/instances/detail/typed_strided.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_conv_tensor_rearrange.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

template <index_t Rank, class ImageLayout, class In, class Out, class Op>
class Adapter<typed::DeviceConvTensorRearrange<Rank, ImageLayout, In, Out, Op>> final
    : public TypedOperator<typed::DeviceConvTensorRearrange<Rank, ImageLayout, In, Out, Op>> {
    using Axes = std::array<index_t, Rank>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return signature_between<In, Out>(
            std::is_same_v<Op, conv_tensor_rearrange_op::ImageToColumn> ? im2col_signature : col2im_signature);
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* in, void* out, index_t groups, index_t n, index_t c,
                                                      const Axes& image_lengths, const Axes& filter_lengths,
                                                      const Axes& output_lengths,
                                                      const std::array<index_t, Rank + 3>& image_strides,
                                                      const std::array<index_t, 3>& matrix_strides,
                                                      const Axes& filter_strides, const Axes& dilations,
                                                      const Axes& left_pads, const Axes& right_pads) override {
        const Window window = window_of(filter_lengths, filter_strides, dilations, left_pads, right_pads);
        return make_unfold_argument(signature().value(),
                                    {groups,
                                     n,
                                     c,
                                     sizes_of(image_lengths),
                                     window,
                                     sizes_of(output_lengths),
                                     {sizes_of(image_strides)},
                                     {sizes_of(matrix_strides)}},
                                    pointers_of(in, out));
    }
};

}  // namespace ck::detail
