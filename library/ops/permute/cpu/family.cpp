// The host side of the permute on the CPU: cuts it into tiles and hands them to OpenMP threads.
#include "ck/kernel/permute/cpu/instance.hpp"
#include "ops/permute/box.hpp"
#include "ops/pixel_runs.hpp"

namespace ck::detail::cpu {
namespace {

const CompiledPermute& permute_kernel_of(const Request& request) {
    return *static_cast<const CompiledPermute*>(request.kernel);
}

LaunchSetup set_up_permute(const Request& request, const Knobs&) {
    const CompiledPermute& kernel = permute_kernel_of(request);
    const PermuteGeometry& permute = permute_of(request);
    const BoxRules rules{.capacity = kernel.capacity, .in_width = 1, .out_width = 1, .run_cost = 64};
    // With vectors of one element there is always a box.
    const auto [box, cost] = BoxSearch(permute, rules).best().value_or(BoxChoice{});
    const double instructions = kernel.config.isa == Isa::portable ? 1.2 : 1;
    return {.estimated_seconds = bytes_moved(permute) * cost * instructions / request.device.memory_bytes_per_second,
            .box = box};
}

PermuteTile tile_of(const PermuteGeometry& permute, const Arguments& arguments, const Box& box, std::int64_t number) {
    PermuteTile tile{static_cast<const std::byte*>(arguments.a), static_cast<std::byte*>(arguments.out), box};
    for (std::size_t i = 0; i < permute.axes.size(); ++i) {
        const PermuteAxis& axis = permute.axes[i];
        const std::int64_t tiles = ceil_div(axis.length, box[i]), start = number % tiles * box[i];
        number /= tiles;
        tile.in += start * axis.in_stride * size_of(permute.signature.a[0].type);
        tile.out += start * axis.out_stride * size_of(permute.signature.out.type);
        tile.sides[i] = static_cast<int>(smaller<std::int64_t>(box[i], axis.length - start));
    }
    return tile;
}

void launch_permute(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    const PermuteGeometry& permute = permute_of(request);
    const int input_axis = input_side(permute).order()[0];
    const auto tiles = static_cast<std::int64_t>(tiles_of(permute, setup.box));
#pragma omp parallel for schedule(guided) if (bytes_moved(permute) > least_threaded_bytes)
    for (std::int64_t number = 0; number < tiles; ++number) {
        PermuteTile tile = tile_of(permute, arguments, setup.box, number);
        tile.streams = bytes_moved(permute) > 2.0 * double(request.device.cache_bytes);
        permute_kernel_of(request).run(permute, input_axis, tile, arguments.epilogue.bytes());
    }
}

}  // namespace

constinit KernelFamily permute_family{"cpu", accept_all, set_up_permute, launch_permute};

}  // namespace ck::detail::cpu
