// The host side of the permute that walks the output in order.
#include "ck/kernel/permute/direct/rows.hpp"
#include "ck/kernel/arch/launch.hpp"
#include "ops/permute/requests.hpp"

namespace ck::detail::direct {
namespace {

const CompiledRows& rows_kernel_of(const Request& request) { return *static_cast<const CompiledRows*>(request.kernel); }

Support support_rows(const Request& request) {
    const int width = rows_kernel_of(request).config.vector;
    const PermuteGeometry& permute = permute_of(request);
    if (width == 1) return {};
    if (permute.axes[0].in_stride != 1 || permute.axes[0].out_stride != 1) {
        return refuse("no axis is contiguous in both tensors, which a copy of rows needs; use a tiles instance");
    }
    std::int64_t all = permute.axes[0].length;
    for (std::size_t i = 1; i < permute.axes.size(); ++i) all |= permute.axes[i].in_stride | permute.axes[i].out_stride;
    if (all % width == 0) return require_pointers(permute, width, width);
    return refuse("the rows are ", permute.axes[0].length, " long, but that and their strides must be multiples of ",
                  width, "; use an instance with narrower vectors");
}

LaunchSetup set_up_rows(const Request& request, const Knobs&) {
    const RowsConfig& config = rows_kernel_of(request).config;
    const PermuteGeometry& permute = permute_of(request);
    const double element_bytes = size_of(permute.signature.a[0].type);
    const double run_bytes = element_bytes * double(permute.axes[0].in_stride == 1 ? permute.axes[0].length : 1);
    const double moving = bytes_moved(permute) * (1 + 16 / run_bytes) / (0.9 * request.device.memory_bytes_per_second);
    const double instructions =
        permute.count / config.vector * (8 + 10.0 * double(permute.axes.size()) + 30.0 / config.slots);
    const double issuing = instructions / (80 * request.device.compute_units * request.device.clock_hz);
    return {.estimated_seconds = 2e-6 + larger(moving, issuing) + 0.1 * issuing};
}

/// Halves the longest axis until the vectors can be numbered in an int.
void launch_rows_part(const Request& request, PermuteAxes axes, RowsParams params, hipStream_t stream) {
    std::int64_t count = 1;
    PermuteAxis* longest = axes.begin();
    for (PermuteAxis& axis : axes) {
        count *= axis.length;
        if (axis.length >= longest->length) longest = &axis;
    }
    if (count > 1 << 30) {
        const std::int64_t length = std::exchange(longest->length, longest->length / 2);
        launch_rows_part(request, axes, params, stream);
        const Signature& signature = request.problem.signature;
        params.in =
            static_cast<const std::byte*>(params.in) + length / 2 * longest->in_stride * size_of(signature.a[0].type);
        params.out =
            static_cast<std::byte*>(params.out) + length / 2 * longest->out_stride * size_of(signature.out.type);
        longest->length = length - length / 2;
        return launch_rows_part(request, axes, params, stream);
    }
    params.count = static_cast<int>(count);
    for (const PermuteAxis& axis : axes)
        params.axes[params.rank++] = {FastDivisor(static_cast<int>(axis.length)), axis.in_stride, axis.out_stride};
    const CompiledRows& compiled = rows_kernel_of(request);
    gpu::launch(compiled.kernel, request.device, ceil_div(params.count, permute_threads * compiled.config.slots),
                &params, stream);
}

void launch_rows(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const int width = rows_kernel_of(request).config.vector;
    PermuteAxes axes = permute_of(request).axes;
    axes[0] = {axes[0].length / width, axes[0].in_stride * width, axes[0].out_stride * width};
    launch_rows_part(request, axes, {arguments.a, arguments.out, arguments.epilogue.bytes(), 0, 0, {}}, stream);
}

}  // namespace

constinit KernelFamily rows_family{"rows", support_rows, set_up_rows, launch_rows};

}  // namespace ck::detail::direct
