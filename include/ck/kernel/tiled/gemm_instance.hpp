// The host side of the tiled GEMM: what it accepts, what it should cost, and its launch.
#pragma once

#include "ck/kernel/gemm_tiling.hpp"
#include "ck/kernel/gpu/reduce_slots.hpp"
#include "ck/kernel/split_choice.hpp"
#include "ck/kernel/tiled/gemm_kernel.hpp"

namespace ck::detail::tiled {

struct CompiledGemm {
    Config config;
    gpu::KernelHandle multiply, reduce;
    bool a_k_major, b_k_major;
    int sum_bytes;
    int tiles_in_flight;
    double step_cycles;  // that one block keeps its compute unit busy

    Extent tile() const { return {config.tile.m, config.tile.n}; }
};

inline const CompiledGemm& kernel_of(const Request& request) {
    return *static_cast<const CompiledGemm*>(request.kernel);
}

inline Support require_short_offsets(const MatrixGeometry& matrix, int lines_in_tile) {
    const double span =
        double(smaller<std::int64_t>(lines_in_tile, matrix.lines) - 1) * double(matrix.ld) * matrix.element_bytes;
    if (span < 0x1p31) return {};
    return refuse(matrix.ld_name, " is ", matrix.ld, ", so one tile of ", matrix.name,
                  " spans more than the 2^31 bytes that 32-bit offsets reach; use an instance with offsets=64");
}

inline Support require_room(const Request& request) {
    const CompiledGemm& kernel = kernel_of(request);
    if (Support room = gpu::require_shared_memory(kernel.multiply, request.device); !room) return room;
    return require_countable_work(request, kernel.config.tile);
}

inline Support support_gemm(const Request& request) {
    const CompiledGemm& kernel = kernel_of(request);
    const Config& config = kernel.config;
    if (Support room = require_room(request); !room) return room;
    return support_each_gemm(request, [&](const GemmGeometry& gemm) {
        Support support = require_vectors(gemm.a_matrix, config.vectors.a);
        if (support) support = require_vectors(gemm.b_matrix, config.vectors.b);
        if (support) support = require_output_vectors(gemm, config.vectors.out);
        if (config.offsets == 64) return support;
        if (support) support = require_short_offsets(gemm.a_matrix, kernel.a_k_major ? config.tile.m : config.tile.k);
        if (support) support = require_short_offsets(gemm.b_matrix, kernel.b_k_major ? config.tile.n : config.tile.k);
        return support;
    });
}

/// A guess at the blocks that share a compute unit. Asking the runtime would load the kernel.
inline int resident_blocks(const CompiledGemm& kernel, const Device& device) {
    constexpr int register_bytes = 256 << 10, other_bytes_per_thread = 300;
    const int needed = kernel.tile().size() * kernel.sum_bytes + kernel.multiply.threads * other_bytes_per_thread;
    const int by_registers = larger(register_bytes / needed, kernel.config.blocks);
    return larger(
        smaller(smaller(by_registers, static_cast<int>(device.shared_memory_bytes) / kernel.multiply.shared_bytes), 4),
        1);
}

inline LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const Device& device = request.device;
    const Workload work = workload_of(request, kernel.config.tile);
    const int resident = resident_blocks(kernel, device);
    constexpr double latency_cycles = 1000, launch_seconds = 2.5e-6;
    const double slot_bytes = double(work.rows_in_tile) * kernel.config.tile.n * kernel.sum_bytes;
    const double storing = (latency_cycles * 1.5 + resident * slot_bytes / 32) / device.clock_hz;
    const SplitChoice choice = choose_split(
        {.tiles = work.tiles,
         .steps = work.steps,
         .workers = device.compute_units * resident,
         .step = larger(resident * kernel.step_cycles, latency_cycles / kernel.tiles_in_flight) / device.clock_hz,
         .tile = storing,
         .segment = storing,
         .slot = slot_bytes / device.memory_bytes_per_second,
         .reduction = launch_seconds,
         .memory = work.bytes / (0.85 * device.memory_bytes_per_second)},
        is_grouped(request) ? no_split : knobs);

    const WorkSplit split = WorkSplit::from(choice.knobs, work.tiles, work.steps);
    // AMD counts a grid's threads in 32 bits. Beyond this, blocks take several units.
    constexpr int max_blocks = 1 << 22;
    // On an H100. It matters only against other families.
    constexpr double measured_over_modelled = 1.3;
    LaunchSetup setup{.workspace_bytes = request.problem.groups.size() * sizeof(GemmGroup) +
                                         std::size_t(split.slots()) * kernel.tile().size() * kernel.sum_bytes,
                      .estimated_seconds = measured_over_modelled * (launch_seconds + choice.seconds),
                      .workers = smaller(split.units(), max_blocks),
                      .knobs = choice.knobs};
    setup.knobs.tile_band = settle_band(request, knobs, kernel.tile(), device.compute_units * resident);
    return setup;
}

inline void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments,
                        hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    std::vector<GemmGroup> groups;
    int tiles = 0;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t index) {
        groups.push_back({bind(gemm, arguments, index), order_of(gemm, kernel.tile(), setup.knobs.tile_band), tiles});
        tiles += groups.back().order.count();
    });
    const GemmParams params{
        .groups = gpu::make_group_table(groups, is_grouped(request), arguments.workspace.data, request.device, stream),
        .split = WorkSplit::from(setup.knobs, tiles, workload_of(request, kernel.config.tile).steps),
        .slots = arguments.workspace.data};
    gpu::launch(kernel.multiply, request.device, setup.workers, &params, stream);
    gpu::launch_reduction(kernel.reduce, request, groups[0].gemm.output,
                          {params.slots, kernel.tile(), groups[0].order, params.split}, stream);
}

inline constexpr KernelFamily gemm_family{"tiled", support_gemm, set_up_gemm, launch_gemm};

/// `load_cycles` is what one vector from global memory costs the compute unit.
template <class Spec, class Kernel, class Reduce>
constexpr CompiledGemm compiled(double load_cycles) {
    using Loop = typename Kernel::Loop;
    constexpr Config config = Spec::config;
    // The matrix unit and LDS work side by side, but never quite overlap.
    const double multiplying =
        1.0 * config.tile.m * config.tile.n * config.tile.k / Loop::Multiplier::products_per_cycle;
    // Lanes that multiply alone read much the same lines from LDS, and a tile that passes through their registers is
    // stored an element at a time.
    constexpr bool is_fma = config.unit == Unit::fma, is_direct = config.pipeline == Pipeline::v4;
    const double reads =
        config.tile.m * config.waves.n * (is_fma ? 2 : 1) + config.tile.n * config.waves.m * (is_fma ? 4 : 1);
    const double writes = (config.tile.m + config.tile.n) * (is_fma && !is_direct ? 4 : 1);
    const double vectors = 1.0 * config.tile.m / config.vectors.a + 1.0 * config.tile.n / config.vectors.b;
    const double moving = config.tile.k * ((reads + writes) * size_of(Loop::type) / 128 +
                                           vectors * load_cycles * (is_fma && is_direct ? 0.25 : 1));
    return {.config = config,
            .multiply = gpu::handle_of<Kernel>,
            .reduce = gpu::handle_of<Reduce>,
            .a_k_major = Spec::a_k_major,
            .b_k_major = Spec::b_k_major,
            .sum_bytes = sizeof(typename Spec::Sum),
            .tiles_in_flight = Loop::Schedule::tiles_in_flight,
            .step_cycles = larger(multiplying, moving) + 0.4 * smaller(multiplying, moving)};
}

constexpr int demands_of(const Config& config) {
    return config.vectors.a + config.vectors.b + config.vectors.out + (config.offsets == 64 ? 0 : 1);
}

template <class Spec>
struct GemmInstance {
    using Kernel = GemmKernel<Spec>;
    static constexpr CompiledGemm kernel = compiled<Spec, Kernel, gpu::ReduceKernel<typename Spec::Output>>(1.0 / 16);
    static constexpr InstanceRecord record = make_record<Spec>(gemm_family, &kernel, demands_of(Spec::config));
};

}  // namespace ck::detail::tiled
