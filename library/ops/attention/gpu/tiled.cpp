// The host side of the tiled attention kernel.
#include "ck/kernel/attention/gpu/tiled.hpp"

#include "ops/attention/geometry.hpp"
#include "ops/attention/gpu/merge.hpp"

namespace ck::detail::attention {
namespace {

const CompiledTiled& tiled_kernel_of(const Request& request) {
    return *static_cast<const CompiledTiled*>(request.kernel);
}

Support support_tiled(const Request& request) {
    const CompiledTiled& kernel = tiled_kernel_of(request);
    if (Support support = require_head_sizes(geometry_of(request).params, kernel.config.tile.k, max_head_dim); !support)
        return support;
    return gpu::require_shared_memory(kernel.attend, request.device);
}

LaunchSetup set_up_tiled(const Request& request, const Knobs& knobs) {
    const CompiledTiled& kernel = tiled_kernel_of(request);
    const Params& params = geometry_of(request).params;
    const Tile tile = kernel.config.tile;
    // Registers hold about 128 queries on a compute unit, and waves without any only help to load.
    const int neighbours = larger(128 / tile.m, 1), passes = ceil_div(params.value_dim, kernel.config.values);
    const double rows = smaller<double>(tile.m, 16 + 1.0 * params.q_len * params.group.divisor());
    const double elements = tile.n * (tile.k + kernel.config.values);
    const double block_cycles = 800 + neighbours * elements * (2 * rows / kernel.products_per_cycle + 1.0 / 16);
    return choose_grid(request,
                       {.rows = tile.m,
                        .keys = tile.n,
                        .workers = neighbours * request.device.compute_units,
                        .block_seconds = passes * block_cycles / request.device.clock_hz,
                        .work_seconds = passes * 3000 / request.device.clock_hz,
                        .launch_seconds = 3e-6},
                       knobs);
}

void launch_tiled(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledTiled& kernel = tiled_kernel_of(request);
    const Params all = bind(request, setup, arguments);
    const int parts = ceil_div(all.value_dim, kernel.config.values);
    // An AMD grid has under 2^32 threads.
    constexpr int most_works = 1 << 20;
    TiledParams params{all, 0, FastDivisor(parts)};
    for (; params.first_work < all.grid.works(); params.first_work += most_works)
        gpu::launch(kernel.attend, request.device, smaller(all.grid.works() - params.first_work, most_works) * parts,
                    &params, stream);
    merge_splits(kernel.merge, request.device, all, stream);
}

}  // namespace

constinit KernelFamily tiled_family{"tiled", support_tiled, set_up_tiled, launch_tiled};

}  // namespace ck::detail::attention
