// The host side of pooling in two passes on the CPU.
#include "ck/kernel/pool/cpu/separable.hpp"
#include "ops/pixel_runs.hpp"
#include "ops/pool/view.hpp"

namespace ck::detail::cpu {
namespace {

pool::View separable_view(const Request& request) { return pool::view_of(pool_of(request)).value_or(pool::View{}); }

bool fits_in_line(const pool::View& view, int columns, int floats) {
    return std::int64_t{sources_of(view, view.w, columns)} * view.x.lengths.channel <= floats;
}

Support support_separable(const Request& request) {
    constexpr const char* way_out = "; use a cpu instance";
    const PoolGeometry& pool = pool_of(request);
    if (Support support = pool::require_view(pool, way_out); !support) return support;
    const pool::View view = separable_view(request);
    for (const pool::Volume& volume : {view.x, view.y}) {
        if (volume.lengths.column > 1 && volume.strides.column != volume.lengths.channel)
            return refuse("there are gaps between the pixels of a row", way_out);
    }
    for (const AxisGeometry& axis : pool.axes) {
        if (!view.is_forward && axis.dilation > 1)
            return refuse("a dilation is ", axis.dilation, " but must be 1", way_out);
    }
    if (fits_in_line(view, 1, separable_line_floats)) return {};
    return refuse("one row of a window has more than ", separable_line_floats, " elements", way_out);
}

LaunchSetup set_up_separable(const Request& request, const Knobs&) {
    const pool::View view = separable_view(request);
    const WindowWalk walk(pool_of(request));
    const pool::Axes<int>& all = view.target().lengths;
    // A line should stay in L1, unless the windows would then overlap too much.
    int columns = all.column;
    const auto is_too_long = [&] {
        return !fits_in_line(view, columns,
                             columns > 4 * view.w.window ? separable_line_floats / 4 : separable_line_floats);
    };
    while (columns > 1 && is_too_long()) columns = ceil_div(columns, 2);

    const int width = static_cast<const CompiledSeparable*>(request.kernel)->width;
    const double taps_across = view.is_forward ? view.w.window : 1.0 * view.w.window * view.w.output / view.w.input;
    const double taps_down = (view.is_forward ? walk.tap_count() : walk.overlap()) / taps_across;
    const double across = view.w.stride == 1 && !view.w.is_adaptive ? 1.0 * all.channel / width
                          : all.channel < width                     ? all.channel
                                                                    : ceil_div(all.channel, width);
    const double per_row = 20 + 1.0 * view.source().lengths.column * all.channel / width * (taps_down + 1) +
                           all.column * across * taps_across;
    return {.estimated_seconds = estimate_seconds(request, per_row / 2 * all.row * view.target().planes * all.image),
            .block = {.columns = columns}};
}

void launch_separable(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    const pool::View view = separable_view(request);
    const auto strides_of = [](const pool::Volume& volume) {
        return SeparablePool::Strides{volume.strides.row, volume.plane_stride, volume.strides.image};
    };
    const pool::Axes<int>& all = view.target().lengths;
    const SeparablePool task{
        {pool_of(request), arguments}, strides_of(view.source()), strides_of(view.target()), all.channel};
    for_each_pixel_run(
        is_worth_threads(request.problem), all.image, {view.target().planes, all.row, all.column},
        [&](const PixelRun& run) { static_cast<const CompiledSeparable*>(request.kernel)->run(task, run); },
        setup.block.columns);
}

}  // namespace

constinit KernelFamily separable_family{"cpu_separable", support_separable, set_up_separable, launch_separable};

}  // namespace ck::detail::cpu
