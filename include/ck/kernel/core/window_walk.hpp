// Which inputs a sliding window meets, and which windows meet an input. For GPU and CPU kernels alike.
#pragma once

#include "ck/instances/detail/window_geometry.hpp"
#include "ck/kernel/core/common.hpp"

namespace ck::detail {

/// D, H and W.
struct Spatial {
    int d, h, w;
    CK_HOST_DEVICE Spatial operator+(Spatial other) const { return {d + other.d, h + other.h, w + other.w}; }
};

CK_HOST_DEVICE inline int offset_of(const ImageStrides& strides, Spatial at) {
    return at.d * strides.spatial[0] + at.h * strides.spatial[1] + at.w * strides.spatial[2];
}

/// The numbers from `first` up to `end`.
struct Range {
    int first, end;
    CK_HOST_DEVICE int size() const { return end - first; }
};

struct AxisWalk : AxisGeometry {
    FastDivisor by_stride, by_dilation;
    FastDivisor by_input, by_output;  // if it is adaptive

    AxisWalk() = default;
    explicit AxisWalk(const AxisGeometry& axis) : AxisGeometry(axis), by_stride(stride), by_dilation(dilation) {
        if (!is_adaptive) return;
        by_input = FastDivisor(input);
        by_output = FastDivisor(output);
    }

    CK_HOST_DEVICE int position(int out, int tap) const {
        return (is_adaptive ? by_output.divide(out * input).quotient : out * stride - left_pad) + tap * dilation;
    }
    /// The taps of that window, padding included.
    CK_HOST_DEVICE int length(int out) const {
        return is_adaptive ? by_output.divide((out + 1) * input - 1).quotient + 1 - position(out, 0) : window;
    }
    CK_HOST_DEVICE bool holds(int in) const { return static_cast<unsigned>(in) < static_cast<unsigned>(input); }

    /// The taps of a window that lie before the position `limit`.
    CK_HOST_DEVICE int taps_before(int out, int limit) const {
        const int distance = limit - position(out, 0);
        return distance <= 0 ? 0 : smaller(by_dilation.divide(distance - 1).quotient + 1, length(out));
    }
    /// Those that meet the input.
    CK_HOST_DEVICE Range taps(int out) const { return {taps_before(out, 0), taps_before(out, input)}; }

    /// The windows that begin at or before an input and end at or after it. A dilated one may still step over it.
    CK_HOST_DEVICE Range windows_over(int in) const {
        if (is_adaptive)
            return {by_input.divide(in * output).quotient, by_input.divide((in + 1) * output - 1).quotient + 1};
        const int padded = in + left_pad, before = padded - (window - 1) * dilation;
        return {before <= 0 ? 0 : by_stride.divide(before - 1).quotient + 1,
                smaller(by_stride.divide(padded).quotient + 1, output)};
    }
    /// Forward, the inputs that these windows reach over, and backward the windows over these inputs. Even if there are
    /// none, the range starts at one that exists.
    template <bool IsForward>
    CK_HOST_DEVICE Range sources_within(Range targets) const {
        const int last = targets.end - 1;
        if (!IsForward) return {smaller(windows_over(targets.first).first, output - 1), windows_over(last).end};
        return {larger(position(targets.first, 0), 0), smaller(position(last, length(last) - 1) + 1, input)};
    }
    /// The tap with which one of those windows meets the input, or -1.
    CK_HOST_DEVICE int tap_at(int out, int in) const {
        const auto [tap, rest] = by_dilation.divide(in - position(out, 0));
        return rest == 0 ? tap : -1;
    }
};

struct WindowWalk {
    AxisWalk d, h, w;

    WindowWalk() = default;
    explicit WindowWalk(const WindowGeometry& geometry)
        : d(geometry.axes[0]), h(geometry.axes[1]), w(geometry.axes[2]) {}

    Spatial inputs() const { return {d.input, h.input, w.input}; }
    Spatial outputs() const { return {d.output, h.output, w.output}; }
    CK_HOST_DEVICE int tap_count() const { return d.window * h.window * w.window; }
    /// The mean number of windows that meet an input.
    double overlap() const { return 1.0 * tap_count() * d.output / d.input * h.output / h.input * w.output / w.input; }

    /// Calls visit(window, number of its tap) for each window that meets an input, always in the same order.
    template <class Visit>
    CK_DEVICE void for_each_window(Spatial in, Visit visit) const {
        const Range ds = d.windows_over(in.d), hs = h.windows_over(in.h), ws = w.windows_over(in.w);
        for (int i = ds.first; i < ds.end; ++i) {
            const int z = d.tap_at(i, in.d);
            for (int j = hs.first; z >= 0 && j < hs.end; ++j) {
                const int y = h.tap_at(j, in.h);
                for (int k = ws.first; y >= 0 && k < ws.end; ++k) {
                    const int x = w.tap_at(k, in.w);
                    if (x >= 0) visit(Spatial{i, j, k}, (z * h.window + y) * w.window + x);
                }
            }
        }
    }
};

}  // namespace ck::detail
