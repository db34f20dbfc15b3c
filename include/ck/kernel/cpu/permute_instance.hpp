// The host side of the permute on the CPU: cuts it into tiles and hands them to OpenMP threads.
#pragma once

#include <bit>
#include <tuple>

#include "ck/kernel/cpu/image_rows.hpp"
#include "ck/kernel/cpu/permute_tile.hpp"

#define CK_KERNEL_FILE "ck/kernel/cpu/permute_kernel.inl"
#define CK_KERNEL_SET PermuteKernels
#include "ck/kernel/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledPermute {
    PermuteConfig config;
    int capacity;
    void (*run)(const PermuteGeometry&, int input_axis, const PermuteTile&, const FunctorBytes&);
};

inline const CompiledPermute& permute_kernel_of(const Request& request) {
    return *static_cast<const CompiledPermute*>(request.kernel);
}

inline LaunchSetup set_up_permute(const Request& request, const Knobs&) {
    const CompiledPermute& kernel = permute_kernel_of(request);
    const PermuteGeometry& permute = permute_of(request);
    const BoxRules rules{.capacity = kernel.capacity, .in_width = 1, .out_width = 1, .run_cost = 64};
    // With vectors of one element there is always a box.
    const auto [box, cost] = BoxSearch(permute, rules).best().value_or(BoxChoice{});
    const double instructions = kernel.config.isa == Isa::portable ? 1.2 : 1;
    return {.estimated_seconds = bytes_moved(permute) * cost * instructions / request.device.memory_bytes_per_second,
            .box = box};
}

inline PermuteTile tile_of(const PermuteGeometry& permute, const Arguments& arguments, const Box& box,
                           std::int64_t number) {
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

inline void launch_permute(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t) {
    const PermuteGeometry& permute = permute_of(request);
    const int input_axis = input_side(permute).order()[0];
    const auto tiles = static_cast<std::int64_t>(tiles_of(permute, setup.box));
#pragma omp parallel for schedule(guided) if (bytes_moved(permute) > least_threaded_bytes)
    for (std::int64_t number = 0; number < tiles; ++number) {
        const PermuteTile tile = tile_of(permute, arguments, setup.box, number);
        permute_kernel_of(request).run(permute, input_axis, tile, arguments.epilogue.bytes());
    }
}

inline constexpr KernelFamily permute_family{"cpu", accept_all, set_up_permute, launch_permute};

template <class Spec>
struct PermuteInstance {
    using Kernel = typename PermuteKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledPermute kernel{Spec::config, Kernel::capacity, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(permute_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
