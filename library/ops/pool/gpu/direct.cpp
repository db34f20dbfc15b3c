// The host side of pooling on a GPU: what it accepts, what it should cost, and its launch.
#include <algorithm>
#include "ck/kernel/pool/direct/instance.hpp"
#include "ops/pixel_grids.hpp"
#include "ops/pool/requests.hpp"

namespace ck::detail::direct {
namespace {

const CompiledPool& pool_kernel_of(const Request& request) { return *static_cast<const CompiledPool*>(request.kernel); }

GridShape grid_of(const PoolConfig& config, const PoolGeometry& pool) {
    const WindowWalk walk(pool);
    const bool is_forward = pool.signature.op == Operator::pool_fwd;
    Spatial cells = is_forward ? walk.outputs() : walk.inputs();
    if (!is_forward && config.window > 0 && config.slide == 0) {
        cells = {cells.d, ceil_div(cells.h + walk.h.left_pad, config.stride),
                 ceil_div(cells.w + walk.w.left_pad, config.stride)};
    }
    cells.h = ceil_div(cells.h, config.rows);
    return {cells, pool.channels / config.vector, config.slices};
}

/// The strips that slide are cut evenly.
int strip_rows(const PoolConfig& config, const PoolGeometry& pool) {
    const int rows = pool.signature.op == Operator::pool_fwd ? pool.axes[1].output : pool.axes[1].input;
    return ceil_div(rows, ceil_div(rows, config.rows));
}

Support support_pool(const Request& request) {
    const PoolConfig& config = pool_kernel_of(request).config;
    const PoolGeometry& pool = pool_of(request);
    if (config.window > 0 && std::ranges::any_of(pool.axes, &AxisGeometry::is_adaptive))
        return refuse("the windows are adaptive; use an instance for any window");
    for (const AxisGeometry& axis : {pool.axes[1], pool.axes[2]}) {
        if (config.window == 0 || (axis.window == config.window && axis.stride == config.stride && axis.dilation == 1))
            continue;
        return refuse("a window is ", axis.window, " with stride ", axis.stride, " and dilation ", axis.dilation,
                      " but along H and W it must be ", config.window, ", ", config.stride,
                      " and 1; use an instance for any window");
    }
    if (const AxisGeometry& d = pool.axes[0]; config.slide > 0 && (d.window > 1 || d.stride > 1))
        return refuse("along D the window is ", d.window, " with stride ", d.stride,
                      " but both must be 1; use an instance with slide=0");
    const bool is_forward = pool.signature.op == Operator::pool_fwd;
    const auto require_vectors = [&](const TensorExtent& tensor, const ImageStrides& strides, DataType type) {
        return require_channel_vectors(tensor, strides, pool.channels, config.vector, size_of(type));
    };
    Support support = require_vectors(pool.tensor(Slot::a), is_forward ? pool.x : pool.y, pool.signature.a[0].type);
    if (support)
        support = require_vectors(pool.tensor(Slot::out), is_forward ? pool.y : pool.x, pool.signature.out.type);
    if (support && !pool.signature.b.empty())
        support = require_channel_vectors(pool.tensor(Slot::indices), pool.y, pool.channels, config.vector,
                                          index_bytes(pool));
    return support ? require_countable(grid_of(config, pool)) : support;
}

LaunchSetup set_up_pool(const Request& request, const Knobs&) {
    const PoolConfig& config = pool_kernel_of(request).config;
    const PoolGeometry& pool = pool_of(request);
    const WindowWalk walk(pool);
    const bool is_forward = pool.signature.op == Operator::pool_fwd;
    const double taps = is_forward ? 1.0 * walk.tap_count() / config.slices : walk.overlap();
    ThreadWork work{180 + (taps + 2) * (is_forward ? 13 + 3.3 * config.vector : 13 + 2.5 * config.vector) +
                        (config.slices > 1 ? 200 : 0),
                    is_forward ? 1 + taps / config.in_flight : 1 + taps};
    if (config.window > 0) {
        const double planes = is_forward ? walk.d.window : 1.0 * walk.d.window / walk.d.stride;
        const double loads = planes * ((config.rows - 1) * config.stride + config.window) * config.window;
        work = {130 + (loads + 2 * config.rows) * (6.7 + 3.5 * config.vector), 1 + planes};
    }
    if (config.slide > 0) {
        const int rounds = ceil_div(strip_rows(config, pool) + config.window - 1, config.slide);
        work = {100.0 + rounds * config.slide * (30 + 3 * config.window * config.vector), 1.0 + rounds};
    }
    // Where the channels lie apart, each thread of a warp touches a line of its own.
    if (pool.x.c > 1 && pool.channels > 1) work.instructions += 20 * (taps + 2);
    const double threads = grid_of(config, pool).items() * config.slices * double(pool.n);
    return {.estimated_seconds = estimate_seconds(request.device, pool.total_bytes(), threads, work),
            .caveat = caveat_for_channel_lanes(pool)};
}

void launch_pool(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const PoolConfig& config = pool_kernel_of(request).config;
    const PoolGeometry& pool = pool_of(request);
    const int items_per_block = config.threads / config.slices * config.turns;
    for_each_grid(grid_of(config, pool), pool.n, [&](const PixelGrid& grid) {
        const PoolParams params{{pool, arguments}, grid, strip_rows(config, pool)};
        gpu::launch(pool_kernel_of(request).kernel, request.device, ceil_div(grid.count(), items_per_block), &params,
                    stream);
    });
}

}  // namespace

constinit KernelFamily pool_family{"direct", support_pool, set_up_pool, launch_pool};

}  // namespace ck::detail::direct
