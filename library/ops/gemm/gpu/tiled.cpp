// The host side of the tiled GEMM: what it accepts, what it should cost, and its launch.
#include "ops/gemm/gpu/tiled.hpp"
#include "ops/gemm/fusion_order.hpp"
#include "ops/gemm/gpu/group_upload.hpp"
#include "ops/gemm/gpu/reduction.hpp"
#include "ops/gemm/split_choice.hpp"

namespace ck::detail::tiled {
namespace {

const CompiledGemm& kernel_of(const Request& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

Support require_short_offsets(const MatrixGeometry& matrix, int lines_in_tile) {
    const double span =
        double(smaller<std::int64_t>(lines_in_tile, matrix.lines) - 1) * double(matrix.ld) * matrix.element_bytes;
    if (span < 0x1p31) return {};
    return refuse(matrix.ld_name, " is ", matrix.ld, ", so one tile of ", matrix.name,
                  " spans more than the 2^31 bytes that 32-bit offsets reach; use an instance with offsets=64");
}

Support support_gemm(const Request& request) {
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
int resident_blocks(const CompiledGemm& kernel, const Device& device) {
    constexpr int other_bytes_per_thread = 300;
    const int register_bytes = (is_mfma(kernel.config.unit) ? 512 : 256) << 10;
    const int needed = kernel.tile().size() * kernel.sum_bytes + kernel.multiply.threads * other_bytes_per_thread;
    const int by_registers = larger(register_bytes / needed, kernel.config.blocks);
    return larger(
        smaller(smaller(by_registers, static_cast<int>(device.shared_memory_bytes) / kernel.multiply.shared_bytes), 4),
        1);
}

/// One for each die, of 38 compute units on MI300 and 32 on MI350. A partitioned GPU shows only its own.
int l2_caches(const Device& device) {
    const std::string_view target = device.targets.front();
    return target == "gfx942"   ? ceil_div(device.compute_units, 38)
           : target == "gfx950" ? ceil_div(device.compute_units, 32)
                                : 1;
}

int blocks_in_one_cache(const CompiledGemm& kernel, const Device& device) {
    return device.compute_units * resident_blocks(kernel, device) / l2_caches(device);
}

void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    // Its rules already hold every row-major D to the vectors of the output.
    const std::optional<FusionOrder> fusion = fusion_order_of(request, 1);
    std::vector<GemmGroup> groups;
    int tiles = 0;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t index) {
        groups.push_back({bind(gemm, arguments, index), order_of(gemm, kernel.tile(), setup.knobs.tile_band), tiles});
        set_epilogue(groups.back().gemm.output, fusion, arguments.epilogue.bytes());
        tiles += groups.back().order.count();
    });
    const GemmParams params{
        .groups = gpu::make_group_table(groups, is_grouped(request), arguments.workspace.data, request.device, stream),
        .split = WorkSplit::from(setup.knobs, tiles, workload_of(request, kernel.config.tile).steps),
        .caches = cache_runs(kernel, request.device),
        .slots = arguments.workspace.data};
    gpu::launch(kernel.multiply, request.device, setup.workers, &params, stream);
    gpu::launch_reduction(kernel.reduce, request, groups[0].gemm.output,
                          {params.slots, kernel.tile(), groups[0].order, params.split}, stream);
}

}  // namespace

Support require_room(const Request& request) {
    const CompiledGemm& kernel = kernel_of(request);
    if (Support room = gpu::require_shared_memory(kernel.multiply, request.device); !room) return room;
    return require_countable_work(request, kernel.config.tile);
}

CacheRuns cache_runs(const CompiledGemm& kernel, const Device& device) {
    return {l2_caches(device), blocks_in_one_cache(kernel, device)};
}

LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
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
    setup.knobs.tile_band = settle_band(request, knobs, kernel.tile(), blocks_in_one_cache(kernel, device));
    return setup;
}

constinit KernelFamily gemm_family{"tiled", support_gemm, set_up_gemm, launch_gemm};

}  // namespace ck::detail::tiled
