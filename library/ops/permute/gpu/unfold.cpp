// The host side of im2col and col2im on a GPU.
#include "ck/kernel/permute/direct/unfold.hpp"
#include "ops/permute/requests.hpp"
#include "ops/pixel_grids.hpp"

namespace ck::detail::direct {
namespace {

const CompiledUnfold& unfold_kernel_of(const Request& request) {
    return *static_cast<const CompiledUnfold*>(request.kernel);
}

GridShape unfold_grid_of(const Request& request) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const WindowWalk walk(unfold);
    const std::int64_t vectors = unfold.channels / unfold_kernel_of(request).width;
    if (unfold.signature.op == Operator::im2col) return {walk.outputs(), vectors * walk.w.window};
    return {walk.inputs(), vectors};
}

Support support_unfold(const Request& request) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const bool writes_matrix = unfold.signature.op == Operator::im2col;
    const auto require_vectors = [&](const TensorExtent& tensor, const ImageStrides& strides) {
        return require_channel_vectors(tensor, strides, unfold.channels, unfold_kernel_of(request).width,
                                       size_of(unfold.signature.out.type));
    };
    const Sizes& strides = unfold.shape.matrix.strides;
    const ImageStrides matrix{.group = unfold.groups > 1 ? strides[0] : 0,
                              .n = strides[1],
                              .c = static_cast<int>(smaller<std::int64_t>(strides[2], INT_MAX))};
    Support support = require_vectors(writes_matrix ? unfold.tensor(Slot::a) : unfold.tensor(Slot::out), unfold.x);
    if (support) support = require_vectors(writes_matrix ? unfold.tensor(Slot::out) : unfold.tensor(Slot::a), matrix);
    return support ? require_countable(unfold_grid_of(request)) : support;
}

LaunchSetup set_up_unfold(const Request& request, const Knobs&) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const WindowWalk walk(unfold);
    const double taps = unfold.signature.op == Operator::im2col ? walk.d.window * walk.h.window : walk.overlap();
    const double threads = unfold_grid_of(request).items() * double(unfold.groups * unfold.n);
    return {.estimated_seconds =
                estimate_seconds(request.device, unfold.total_bytes(), threads, {100 + 30 * taps, 1 + taps / 2})};
}

void launch_unfold(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const CompiledUnfold& compiled = unfold_kernel_of(request);
    const UnfoldGeometry& unfold = unfold_of(request);
    for_each_grid(unfold_grid_of(request), unfold.groups * unfold.n, [&](const PixelGrid& grid) {
        const UnfoldParams params{{unfold, arguments}, grid, FastDivisor(unfold.channels / compiled.width)};
        gpu::launch(compiled.kernel, request.device, ceil_div(grid.count(), unfold_threads), &params, stream);
    });
}

}  // namespace

constinit KernelFamily unfold_family{"direct", support_unfold, set_up_unfold, launch_unfold};

}  // namespace ck::detail::direct
