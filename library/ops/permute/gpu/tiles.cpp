// The host side of the permute through tiles: what it accepts, what it should cost, and its launch.
#include "ck/kernel/permute/direct/tiles.hpp"
#include <cmath>
#include "ck/kernel/arch/launch.hpp"
#include "ops/permute/gpu/tile_grid.hpp"

namespace ck::detail::direct {
namespace {

const CompiledTiles& tiles_kernel_of(const Request& request) {
    return *static_cast<const CompiledTiles*>(request.kernel);
}

std::optional<BoxChoice> box_of(const Request& request, double good_enough = 0) {
    const TilesConfig& config = tiles_kernel_of(request).config;
    return BoxSearch(permute_of(request), {.capacity = config.tile,
                                           .in_width = config.vectors.in,
                                           .out_width = config.vectors.out,
                                           .run_cost = 8,
                                           .shortest_run = 8})
        .best(good_enough);
}

Support support_tiles(const Request& request) {
    const TilesConfig& config = tiles_kernel_of(request).config;
    const PermuteGeometry& permute = permute_of(request);
    const PermuteAxis& fastest = permute.axes[0];
    if (config.grain > 1 && (fastest.in_stride != 1 || fastest.length % config.grain != 0)) {
        return refuse("it moves ", config.grain,
                      " neighbours at a time, but this order parts them; use an instance with grain=1");
    }
    // No box of a small problem can break the limits below, so any will do.
    const bool is_small = larger(permute.tensor(Slot::a).bytes, permute.tensor(Slot::out).bytes) < 1 << 30;
    const std::optional<BoxChoice> choice = box_of(request, is_small ? INFINITY : 0);
    if (!choice) {
        return refuse("the contiguous runs and their strides must be multiples of ", config.vectors.in,
                      " in the input and of ", config.vectors.out,
                      " in the output; use an instance with narrower vectors");
    }
    if (Support countable = require_countable(permute, choice->box); !countable) return countable;
    return require_pointers(permute, config.vectors.in, config.vectors.out);
}

LaunchSetup set_up_tiles(const Request& request, const Knobs&) {
    const TilesConfig& config = tiles_kernel_of(request).config;
    const PermuteGeometry& permute = permute_of(request);
    const Device& device = request.device;
    const auto [box, cost] = box_of(request).value_or(BoxChoice{});
    const auto tiles = static_cast<int>(tiles_of(permute, box));
    // Enough tiles for each block to repay working out its places, but enough blocks to even out the end.
    const int tiles_per_block = config.grain > 1 ? 2 : 4, least_blocks = 2 * device.compute_units,
              most_blocks = 1 << 22;
    const double moving = bytes_moved(permute) * cost / (0.9 * device.memory_bytes_per_second);
    const double per_element = 19.0 / config.vectors.in + 18.0 / config.vectors.out + 13.0 / config.grain;
    const double issuing =
        larger(tiles, device.compute_units) * per_element * config.tile / (80 * device.compute_units * device.clock_hz);
    return {.estimated_seconds = 2.5e-6 + larger(moving, issuing) + 0.19 * issuing,
            .workers = smaller(smaller(larger(tiles / tiles_per_block, least_blocks), tiles), most_blocks),
            .box = box};
}

void launch_tiles(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const PermuteGeometry& permute = permute_of(request);
    const Box& box = setup.box;
    const int in_bytes = size_of(permute.signature.a[0].type), out_bytes = size_of(permute.signature.out.type);
    TilesParams params{};
    params.in = static_cast<const std::byte*>(arguments.a);
    params.out = static_cast<std::byte*>(arguments.out);
    params.functor = arguments.epilogue.bytes();
    params.volume = volume_of(box);
    params.grid = grid_of(permute, box);

    // Shared memory holds the box packed, in the order of the input.
    std::uint32_t shared_strides[max_permute_rank]{}, packed = in_bytes;
    const PermuteSide input = input_side(permute);
    for (const int i : input.order()) {
        shared_strides[i] = std::exchange(packed, packed * box[i]);
        const auto stride = static_cast<std::uint32_t>(permute.axes[i].in_stride * in_bytes);
        if (box[i] > 1) params.reading.axes[params.box_rank++] = {FastDivisor(box[i]), stride, 0};
    }
    for (std::size_t i = 0, level = 0; i < permute.axes.size(); ++i) {
        const PermuteAxis& axis = permute.axes[i];
        const auto stride = static_cast<std::uint32_t>(axis.out_stride * out_bytes);
        if (box[i] > 1) params.writing.axes[level++] = {FastDivisor(box[i]), stride, shared_strides[i]};
    }
    gpu::launch(tiles_kernel_of(request).kernel, request.device, setup.workers, &params, stream);
}

}  // namespace

constinit KernelFamily tiles_family{"tiles", support_tiles, set_up_tiles, launch_tiles};

}  // namespace ck::detail::direct
