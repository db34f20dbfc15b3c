// A convolution as kernels see it. It has three spatial axes: D, H and W.
#pragma once

#include "ck/instances/arguments.hpp"
#include "ck/instances/conv.hpp"
#include "ck/instances/detail/window_geometry.hpp"

namespace ck::detail {

/// Each count that a kernel keeps in an int is at most this, which leaves room for a last, partial tile.
inline constexpr std::int64_t max_conv_count = (std::int64_t{1} << 31) - (1 << 16);
/// Backward data multiplies two numbers below the stride in an int.
inline constexpr int max_backward_stride = 1 << 15;

/// One group of a batch of images, or of a filter, whose "images" are its K output channels.
struct ConvTensor {
    const char* name = "";
    DataType type = DataType::f16;
    bool is_filter = false;
    int images = 0, channels = 0;
    int lengths[3]{};
    ImageStrides strides{};
    int alignment = 1;
    const void* data = nullptr;  // only during a launch

    int pixels() const { return lengths[0] * lengths[1] * lengths[2]; }
};

struct Conv {
    Operator op = Operator::conv_fwd;
    int groups = 1;
    AxisGeometry axes[3];
    ConvTensor a, b, out;
    SmallList<ConvTensor, max_d_tensors> ds;
    FunctorBytes epilogue;  // only during a launch
    /// If the kernel runs fusions. During a launch `epilogue` holds them too.
    std::optional<FusedSteps> steps;

    bool sums_pixels() const { return op == Operator::conv_bwd_weight; }

    /// The images that are read through the filter's taps: x, except backward for data, where it is y.
    const ConvTensor& source() const { return sums_pixels() ? b : a; }
    /// The other images, of which each pixel is met once.
    const ConvTensor& target() const { return sums_pixels() ? a : out; }
    const ConvTensor& filter() const { return sums_pixels() ? out : b; }
};

struct ConvGeometry : WindowGeometry {
    Conv conv;
    ConvShape shape;  // as the caller sees it
};

}  // namespace ck::detail
