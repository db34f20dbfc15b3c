// The host side of the tiled linear kernel.
#include "ck/kernel/linear/gpu/tiled.hpp"

#include "ck/kernel/arch/launch.hpp"
#include "ops/linear/gpu/steps.hpp"

namespace ck::detail::linear {
namespace {

const CompiledTiled& tiled_kernel_of(const Request& request) {
    return *static_cast<const CompiledTiled*>(request.kernel);
}

Support support_tiled(const Request& request) {
    return gpu::require_shared_memory(tiled_kernel_of(request).multiply, request.device);
}

/// The products of a layer share one array.
float* take_partials(const LayerGeometry& layer, const LaunchSetup& setup, Carver& carver) {
    std::int64_t most = 0;
    for (std::size_t i = 0; i < layer.products.size(); ++i) {
        const Product& product = layer.products[i];
        if (setup.box[i] > 1)
            most = larger(most, std::int64_t{product.m} * setup.box[i] * product.rows.panels() * panel_rows);
    }
    return carver.take<float>(most);
}

/// LaunchSetup::box has the slices of each product.
LaunchSetup set_up_tiled(const Request& request, const Knobs& knobs) {
    const CompiledTiled& kernel = tiled_kernel_of(request);
    const LayerGeometry& layer = layer_of(request);
    const Device& device = request.device;
    LaunchSetup setup;
    for (std::size_t i = 0; i < layer.products.size(); ++i) {
        const Product& product = layer.products[i];
        const ExpectedLoad load(product, kernel.tokens);
        const double tiles = load.token_tiles * product.rows.panels(), at_once = 2.0 * device.compute_units;
        const int wanted = knobs.split_k.value_or(smaller(static_cast<int>(2 * at_once / tiles), product.blocks() / 4));
        const int room = (1 << 30) / (product.most_token_tiles(kernel.tokens) * product.rows.panels());
        const int slices = setup.box[i] = std::clamp(wanted, 1, std::min({product.blocks(), room, 16}));
        const double step_cycles = 1500 + 4.0 * kernel.tokens * panel_rows * block_depth / kernel.products_per_cycle;
        const double multiplying =
            std::ceil(tiles * slices / at_once) * ceil_div(product.blocks(), slices) * step_cycles / device.clock_hz;
        setup.estimated_seconds +=
            (slices > 1 ? 6e-6 : 3e-6) +
            larger(multiplying, 1.5 * load.matrices * weight_bytes(layer, product) / device.memory_bytes_per_second);
    }
    setup.knobs.split_k = setup.box[0];
    Carver carver;
    const Layer counted(request, kernel.tokens, carver);
    take_partials(layer, setup, carver);
    setup.workspace_bytes = carver.used();
    return setup;
}

void launch_tiled(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledTiled& kernel = tiled_kernel_of(request);
    Carver carver(arguments.workspace.data);
    Layer layer(request, kernel.tokens, carver);
    float* const partials = take_partials(layer_of(request), setup, carver);
    layer.launch(arguments, gpu_steps(), stream, [&](const Product& product, int number) {
        const TiledParams params{product, setup.box[number], partials, kernel.tokens};
        const int tiles = product.most_token_tiles(kernel.tokens) * product.rows.panels();
        gpu::launch(kernel.multiply, request.device, tiles * params.slices, &params, stream);
        if (params.slices > 1)
            gpu::launch(kernel.add_slices, request.device,
                        ItemKernel::blocks_for(std::int64_t{tiles} * kernel.tokens * panel_rows), &params, stream);
    });
}

}  // namespace

constinit KernelFamily tiled_family{"tiled", support_tiled, set_up_tiled, launch_tiled};

}  // namespace ck::detail::linear
