// Pooling, im2col and col2im problems as kernels see them. All have three spatial axes: D, H and W.
#pragma once

#include "ck/instances/pool.hpp"
#include "ck/instances/unfold.hpp"

namespace ck::detail {

/// Every position along an axis, padding included, is below this. So the sum of two fits in an int.
inline constexpr std::int64_t max_window_position = (std::int64_t{1} << 30) - 64;

struct AxisGeometry {
    int input = 1, output = 1;
    int window = 1, stride = 1, dilation = 1;
    int left_pad = 0, right_pad = 0;
    /// Window i covers the inputs from i / output to (i + 1) / output of the way, and `window` is the longest.
    bool is_adaptive = false;
};

/// Offsets within one image fit in an int. The stride of an axis of length 1 is 0, except that of C, which is 1.
struct ImageStrides {
    std::int64_t group = 0, n = 0;
    int c = 1;
    int spatial[3]{};
};

struct WindowGeometry : ProblemData {
    std::int64_t groups = 1, n = 0;
    int channels = 0;
    AxisGeometry axes[3];
    ImageStrides x;
};

struct PoolGeometry : WindowGeometry {
    ImageStrides y;
    PoolShape shape;  // as the caller sees it
};

struct UnfoldGeometry : WindowGeometry {
    UnfoldShape shape;
};

struct ScatterGeometry : ProblemData {
    ScatterShape shape;
};

}  // namespace ck::detail
