// The host side of the linear layer on the CPU: hands panels and tiles of tokens to OpenMP threads.
#include "ck/kernel/linear/cpu/instance.hpp"
#include "ops/linear/cpu/steps.hpp"
#include "ops/pixel_runs.hpp"

namespace ck::detail::cpu {
namespace {

const CompiledLinear& compiled_linear(const Request& request) {
    return *static_cast<const CompiledLinear*>(request.kernel);
}

/// The products of a layer share one array, which starts at a cache line.
float* take_widened_tokens(const linear::LayerGeometry& layer, linear::Carver& carver) {
    std::size_t bytes = 0;
    for (const linear::Product& product : layer.products)
        bytes = larger(bytes, sizeof(float) * product.m * product.blocks() * linear::block_depth);
    std::size_t room = bytes + cache_line_bytes;
    void* start = carver.take<std::byte>(static_cast<std::int64_t>(room));
    return start == nullptr ? nullptr : static_cast<float*>(std::align(cache_line_bytes, bytes, start, room));
}

LaunchSetup set_up_linear(const Request& request, const Knobs&) {
    const Isa isa = compiled_linear(request).isa;
    const double width = isa == Isa::portable ? 2 : isa == Isa::avx2 ? 8 : 16;
    double vectors = 0;
    for (const linear::Product& product : linear::layer_of(request).products) {
        const linear::ExpectedLoad load(product, linear_tile_tokens);
        vectors += (product.m / 3.0 + 2 * load.token_tiles) * product.rows.count * product.k / width;
    }
    linear::Carver carver;
    const linear::Layer counted(request, linear_tile_tokens, carver);
    take_widened_tokens(linear::layer_of(request), carver);
    return {.workspace_bytes = carver.used(), .estimated_seconds = estimate_seconds(request, vectors)};
}

void launch_linear(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const CompiledLinear& kernel = compiled_linear(request);
    linear::Carver carver(arguments.workspace.data);
    linear::Layer layer(request, linear_tile_tokens, carver);
    float* const x = take_widened_tokens(linear::layer_of(request), carver);
    layer.launch(arguments, linear_steps(), stream, [&](const linear::Product& product, int) {
        const std::int64_t depth = std::int64_t{product.blocks()} * linear::block_depth;
        const int panels = product.rows.panels(), tiles = product.token_tiles(linear_tile_tokens);
#pragma omp parallel if (is_worth_threads(request.problem))
        {
#pragma omp for
            for (int token = 0; token < product.m; ++token) kernel.widen_token(product, token, x + token * depth);
#pragma omp for schedule(dynamic)
            for (int task = 0; task < tiles * panels; ++task) {
                const linear::TokenTile tile = product.token_tile(task / panels, linear_tile_tokens);
                kernel.multiply(product, x + tile.first * depth, tile, task % panels);
            }
        }
    });
}

}  // namespace

constinit KernelFamily linear_family{"cpu", accept_all, set_up_linear, launch_linear};

}  // namespace ck::detail::cpu
