// im2col and col2im. Only `in` and `out` change their meaning with the direction.
#pragma once

#include <ostream>

#include "ck/tensor_operation/gpu/device/device_base.hpp"

namespace ck::conv_tensor_rearrange_op {

struct BaseConvTensorRearrangeOp {};

struct ImageToColumn : BaseConvTensorRearrangeOp {
    static constexpr const char* name = "Image to Column";
};

/// It adds to the image that is already there.
struct ColumnToImage : BaseConvTensorRearrangeOp {
    static constexpr const char* name = "Column to Image";
};

template <class Op, std::enable_if_t<std::is_base_of_v<BaseConvTensorRearrangeOp, Op>, int> = 0>
std::ostream& operator<<(std::ostream& stream, const Op&) {
    return stream << Op::name;
}

}  // namespace ck::conv_tensor_rearrange_op

namespace ck::tensor_operation::device {

template <index_t NDimSpatial, class ImageLayout, class InputDataType, class OutputDataType,
          class ConvTensorRearrangeOp>
struct DeviceConvTensorRearrange : BaseOperator {
    using Axes = std::array<index_t, NDimSpatial>;

    /// The image's strides are those of G, N, C and the spatial axes, and the matrix's those of group, row and column.
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* in, void* out, index_t groups, index_t n,
                                                              index_t c, const Axes& image_lengths,
                                                              const Axes& filter_lengths, const Axes& output_lengths,
                                                              const std::array<index_t, NDimSpatial + 3>& image_strides,
                                                              const std::array<index_t, 3>& matrix_strides,
                                                              const Axes& filter_strides, const Axes& dilations,
                                                              const Axes& left_pads, const Axes& right_pads) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

}  // namespace ck::tensor_operation::device
