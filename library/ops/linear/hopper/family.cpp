// The host side of the Hopper linear kernel: what it accepts, and its launch.
#include "ops/gemm/hopper/tensor_map.hpp"
#include "ops/linear/gpu/steps.hpp"
#include "ops/linear/hopper/cost_model.hpp"

namespace ck::detail::linear {
namespace {

/// Of an element of any tensor.
constexpr int widest_bytes = 4;

const CompiledHopper& hopper_kernel_of(const Request& request) {
    return *static_cast<const CompiledHopper*>(request.kernel);
}

Support support_hopper(const Request& request) {
    constexpr const char* way_out = "; use a tiled instance";
    const LayerGeometry& layer = layer_of(request);
    for (const Product& product : layer.products) {
        if (hopper_kernel_of(request).shape.stages(panel_bytes_of(layer, product), 1) < 3)
            return refuse("fewer than three stages fit in shared memory; use a smaller tile");
        const std::int64_t longest =
            std::max({product.x.ld, product.weights.ld * product.rows.count, product.expert_bytes});
        if (!hopper::tma_can_step(longest, widest_bytes)) return refuse("a stride is too long for TMA", way_out);
        if (layer.kind() == Kind::packed) continue;
        if (!product.weights.is_aligned || product.weights.ld == 0 ||
            (product.experts > 1 && product.expert_bytes == 0))
            return refuse("the rows of the weights do not start at different multiples of 16 bytes", way_out);
        // A panel's half must also lie within one block of scales.
        const int multiple = layer.kind() == Kind::dense ? 16 : panel_rows;
        if (product.rows.is_gated && product.rows.count % multiple != 0)
            return refuse("with a gate, n is ", product.rows.count, " but must be a multiple of ", multiple, way_out);
    }
    return {};
}

/// LaunchSetup::box has the sharers and the slices of each product.
LaunchSetup set_up_hopper(const Request& request, const Knobs& knobs) {
    const HopperShape& shape = hopper_kernel_of(request).shape;
    const LayerGeometry& layer = layer_of(request);
    const Extent tile = shape.config.tile;
    LaunchSetup setup;
    for (std::size_t i = 0; i < layer.products.size(); ++i) {
        const Product& product = layer.products[i];
        const bool can_split = shape.can_split && shape.stages(panel_bytes_of(layer, product), max_slices) >= 3 &&
                               product.most_token_tiles(tile.m) * columns_of(shape, product, {}) < 1 << 24;
        const int most_slices = can_split ? smaller(max_slices, ceil_div(product.k, shape.depth)) : 1;
        double best = INFINITY;
        const auto consider = [&](Teamwork team) {
            const double seconds = seconds_of(hopper_kernel_of(request), layer, product, team, request.device);
            if (seconds >= best) return;
            best = seconds;
            setup.box[2 * i] = team.sharers;
            setup.box[2 * i + 1] = team.slices;
        };
        const int given = smaller(knobs.split_k.value_or(0), most_slices);
        for (int slices = larger(given, 1); slices <= (given > 0 ? given : most_slices); ++slices)
            consider({.slices = slices});
        if (given <= 1 && tile.m >= 64 && product.m >= tile.m) consider({.sharers = 2});
        setup.estimated_seconds += best;
    }
    setup.knobs = {knobs.tile_band, setup.box[1], 0};
    Carver carver;
    const Layer counted(request, tile.m, carver);
    setup.workspace_bytes = carver.used();
    return setup;
}

/// It may cost a stage, which a short main loop misses less than the time of its stores.
bool buffers_whole_tile(const HopperShape& shape, const Product& product, int panel_bytes, int tiles_of_block) {
    if (shape.config.blocks > 1 || tiles_of_block < 2 || product.m < shape.config.tile.m || product.rows.is_gated ||
        !product.out.is_aligned || product.rows.outputs() % run_length != 0 ||
        !hopper::tma_can_step(product.out.ld, widest_bytes))
        return false;
    const int stages = shape.stages(panel_bytes, 1, true);
    return stages >= 4 || (stages == 3 && ceil_div(product.k, shape.depth) <= 32);
}

CUtensorMap map_of_results(const Product& product, DataType type, cuuint32_t piece_tokens) {
    const cuuint64_t line = product.out.ld * size_of(type);
    return hopper::swizzled_map<3>("the results", product.out.data, type,
                                   {cuuint64_t(product.rows.outputs()), cuuint64_t(product.m), 1}, {line, line},
                                   {panel_rows, piece_tokens, 1});
}

CUtensorMap map_of_weights(const Product& product, DataType type, cuuint32_t tile_rows) {
    const cuuint32_t depth = hopper::step_bytes / size_of(type);
    const cuuint64_t k = product.k, n = product.rows.count, matrices = larger(product.experts, 1),
                     line = product.weights.ld * size_of(type);
    const cuuint64_t matrix = matrices > 1 ? product.expert_bytes : line;
    if (product.rows.is_gated)
        return hopper::swizzled_map<5>("the weights", product.weights.data, type, {k, 8, 2, n / 16, matrices},
                                       {line, n / 2 * line, 8 * line, matrix}, {depth, 8, 2, tile_rows / 16, 1});
    return hopper::swizzled_map<5>("the weights", product.weights.data, type, {k, n, 1, 1, matrices},
                                   {line, line, line, matrix}, {depth, tile_rows, 1, 1, 1});
}

void launch_hopper(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const auto& [shape, kernel] = hopper_kernel_of(request);
    const LayerGeometry& layer = layer_of(request);
    const DataType type = layer.signature.a_compute;
    const Extent tile = shape.config.tile;
    Carver carver(arguments.workspace.data);
    Layer(request, tile.m, carver).launch(arguments, gpu_steps(), stream, [&](const Product& product, int number) {
        const Teamwork team{setup.box[2 * number], setup.box[2 * number + 1]};
        const int columns = columns_of(shape, product, team), token_tiles = product.most_token_tiles(tile.m),
                  panel_bytes = panel_bytes_of(layer, product);
        // TMA is slow to fill in zeros. The lines past the box hold other data, whose sums are dropped.
        const int box_tokens = smaller(tile.m, product.m);
        const cuuint64_t line = product.x.ld * size_of(type);
        // The tokens of a band stay in L2 while the weights pass.
        const auto band = static_cast<int>(larger<std::size_t>(
            request.device.cache_bytes / 3 / (std::size_t{1} * tile.m * product.k * size_of(type)), 2048 / tile.m));
        const int resident = shape.config.blocks * request.device.compute_units / team.sharers;
        const int clusters = team.slices > 1 ? token_tiles * columns : smaller(token_tiles * columns, resident);
        const bool buffers_tile =
            buffers_whole_tile(shape, product, panel_bytes, ceil_div(token_tiles * columns, clusters));
        const HopperParams params{
            .x = hopper::swizzled_map<3>(
                "the activations", product.x.data, type, {cuuint64_t(product.k), cuuint64_t(product.m), 1},
                {line, line},
                {cuuint32_t(hopper::step_bytes / size_of(type)), cuuint32_t(box_tokens / team.sharers), 1}),
            .weights = shape.kind == Kind::packed ? CUtensorMap{} : map_of_weights(product, type, tile.n),
            .out = buffers_tile ? map_of_results(product, layer.signature.out.type, shape.piece_tokens) : CUtensorMap{},
            .product = product,
            .sharers = team.sharers,
            .slices = team.slices,
            .by_slices = FastDivisor(team.slices),
            .clusters = clusters,
            .columns = columns,
            .band = smaller(setup.knobs.tile_band > 0 ? setup.knobs.tile_band : band, token_tiles),
            .steps = ceil_div(product.k, shape.depth),
            .stages = shape.stages(panel_bytes, team.slices, buffers_tile),
            .stages_offset = shape.stages_offset(buffers_tile),
            .stage_bytes = shape.stage_bytes(panel_bytes),
            .panel_bytes = panel_bytes,
            .loaded_bytes = shape.x_boxes * box_tokens * hopper::step_bytes + shape.panels * panel_bytes,
            .buffers_tile = buffers_tile};
        // No more fit on a multiprocessor than must. Else they crowd onto those that the previous kernel leaves first.
        int neighbours = 1;
        while (neighbours < shape.config.blocks &&
               hopper::resident_clusters(kernel, team.size(), request.device, neighbours) < params.clusters)
            ++neighbours;
        gpu::launch(kernel, request.device, params.clusters * team.size(), &params, stream, team.size(),
                    hopper::max_shared_bytes(neighbours));
    });
}

}  // namespace

constinit KernelFamily hopper_family{"hopper", support_hopper, set_up_hopper, launch_hopper};

}  // namespace ck::detail::linear
