// The TMA descriptor that gathers the windows of a convolution, and the rules that they must meet to have one.
#pragma once

#include "ops/conv/rules.hpp"
#include "ops/gemm/hopper/tensor_map.hpp"

namespace ck::detail::hopper {

/// Along one axis, the corners of the windows run from `lower` to `upper` past the last pixel. All phases share them.
struct WindowBox {
    int lower = INT_MAX, upper;
    int reach = INT_MIN;  // of the farthest tap from its corner
    int step;

    explicit WindowBox(const ConvAxis& axis) : step(axis.source_step) {
        for (int phase = 0; phase < axis.phases.divisor() && axis.sweep(phase).taps > 0; ++phase) {
            const Sweep sweep = axis.sweep(phase);
            lower = smaller(lower, sweep.first_source);
            reach = larger(reach, sweep.first_source + (sweep.taps - 1) * axis.tap_step);
        }
        reach -= lower;
        upper = lower + (axis.cells.divisor() - 1) * step - (axis.source_length - 1);
    }

    bool is_identity() const { return lower == 0 && upper == 0 && reach == 0 && step == 1; }
};

struct WindowBoxes {
    WindowBox axes[3];  // W, H, D
    bool has_depth;

    explicit WindowBoxes(const ConvWalk& walk)
        : axes{WindowBox(walk.w), WindowBox(walk.h), WindowBox(walk.d)},
          has_depth(walk.d.source_length > 1 || !axes[2].is_identity()) {}

    /// Then the source is a plain matrix.
    bool is_identity() const { return axes[0].is_identity() && axes[1].is_identity() && axes[2].is_identity(); }

    Support support() const {
        constexpr int max_step = 8;
        const int limit = has_depth ? 16 : 128;
        for (const WindowBox& box : axes) {
            if (box.step > max_step)
                return refuse("a stride is ", box.step, " but TMA steps by at most 8; use a tiled instance");
            if (smaller(box.lower, box.upper) >= -limit && larger(box.lower, box.upper) < limit &&
                box.reach < 2 * limit)
                continue;
            return refuse("the windows start ", box.lower, " and ", box.upper, " from the edges and span ",
                          box.reach + 1, ", but TMA takes ", -limit, " to ", limit - 1, " and ", 2 * limit,
                          "; use a tiled instance");
        }
        return {};
    }
};

/// `pixels` has a line for each pixel of the source. A load brings `box.outer` windows.
inline CUtensorMap make_window_map(const ConvTensor& source, const MatrixGeometry& pixels, const WindowBoxes& windows,
                                   DataType values, Box box) {
    static const auto encode = driver_function<PFN_cuTensorMapEncodeIm2col_v12000>("cuTensorMapEncodeIm2col");
    const int spatial = windows.has_depth ? 3 : 2;
    cuuint64_t sizes[5] = {cuuint64_t(pixels.line_length)}, strides[4] = {cuuint64_t(pixels.ld * pixels.element_bytes)};
    cuuint32_t steps[5] = {1, 1, 1, 1, 1};
    int lower[3], upper[3];
    for (int i = 0; i < spatial; ++i) {
        sizes[i + 1] = source.lengths[2 - i];
        strides[i + 1] = strides[i] * sizes[i + 1];
        steps[i + 1] = windows.axes[i].step;
        lower[i] = windows.axes[i].lower;
        upper[i] = windows.axes[i].upper;
    }
    sizes[spatial + 1] = source.images;
    const std::int64_t span = ((pixels.lines - 1) * pixels.ld + pixels.line_length) * pixels.element_bytes;
    return encode_map(source.name, span, [&](CUtensorMap* map) {
        return encode(map, tma_type(values), spatial + 2, const_cast<void*>(source.data), sizes, strides, lower, upper,
                      box.inner, box.outer, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                      CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    });
}

/// The same for plain loads of `box.outer` pixels of one row. It has only these columns, and counts from their first.
inline CUtensorMap make_row_map(const ConvTensor& images, const MatrixGeometry& pixels, Range columns, DataType values,
                                Box box) {
    const auto [depth, height, width] = images.lengths;
    const cuuint64_t pitch = pixels.ld * pixels.element_bytes;
    return swizzled_map<5>(pixels.name, static_cast<const std::byte*>(images.data) + columns.first * pitch, values,
                           {cuuint64_t(pixels.line_length), cuuint64_t(columns.size()), cuuint64_t(height),
                            cuuint64_t(depth), cuuint64_t(images.images)},
                           {pitch, pitch * width, pitch * width * height, pitch * images.pixels()},
                           {cuuint32_t(box.inner), cuuint32_t(box.outer), 1, 1, 1});
}

}  // namespace ck::detail::hopper
