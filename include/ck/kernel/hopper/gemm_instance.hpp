// The host side of the Hopper GEMM: what it accepts, what it should cost, and its launch.
#pragma once

#include <map>
#include <mutex>

#include "ck/kernel/hopper/gemm_kernel.hpp"
#include "ck/kernel/hopper/tensor_map.hpp"

namespace ck::detail::hopper {

struct CompiledGemm {
    Shape shape;
    Box a_box, b_box;
    void (*entry)(GemmParams);
};

inline const CompiledGemm& kernel_of(const Request& request) {
    return *static_cast<const CompiledGemm*>(request.kernel);
}

inline Extent cluster_tile(const Config& config) {
    return {config.tile.m * config.cluster.m, config.tile.n * config.cluster.n};
}

inline Extent cluster_tiles(const Config& config, const GemmGeometry& gemm) {
    return {static_cast<int>(ceil_div(gemm.m, cluster_tile(config).m)),
            static_cast<int>(ceil_div(gemm.n, cluster_tile(config).n))};
}

class ClusterLaunch {
public:
    ClusterLaunch(const Shape& shape, int clusters, hipStream_t stream) {
        const unsigned cluster_size = shape.config.cluster.size();
        attributes_[0].id = cudaLaunchAttributeClusterDimension;
        attributes_[0].val.clusterDim = {cluster_size, 1, 1};
        // The kernel sets itself up while the previous one ends, and waits before it touches memory.
        attributes_[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes_[1].val.programmaticStreamSerializationAllowed = 1;
        config_ = {.gridDim = dim3(clusters * cluster_size),
                   .blockDim = dim3(shape.threads),
                   .dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes),
                   .stream = stream,
                   .attrs = cluster_size > 1 ? attributes_ : attributes_ + 1,
                   .numAttrs = cluster_size > 1 ? 2U : 1U};
    }
    ClusterLaunch(const ClusterLaunch&) = delete;

    const cudaLaunchConfig_t* config() const { return &config_; }

private:
    cudaLaunchAttribute attributes_[2]{};
    cudaLaunchConfig_t config_{};
};

/// How many clusters run at once. Pairs always fit, but larger clusters strand some multiprocessors.
inline int resident_clusters(const CompiledGemm& kernel, const Device& device) {
    const int cluster_size = kernel.shape.config.cluster.size();
    if (cluster_size <= 2) return larger(device.compute_units / cluster_size, 1);
    // Every instance takes a whole multiprocessor, so the answer depends on nothing else.
    static std::mutex mutex;
    static std::map<std::pair<int, int>, int> known;
    const std::lock_guard lock(mutex);
    int& clusters = known[{device.ordinal, cluster_size}];
    if (clusters == 0) {
        check(
            cudaFuncSetAttribute(kernel.entry, cudaFuncAttributeMaxDynamicSharedMemorySize, kernel.shape.shared_bytes),
            "reserving shared memory");
        check(cudaOccupancyMaxActiveClusters(&clusters, kernel.entry, ClusterLaunch(kernel.shape, 1, nullptr).config()),
              "counting resident clusters");
    }
    return larger(clusters, 1);
}

inline Support support_gemm(const Request& request) {
    const GemmGeometry& gemm = gemm_of(request);
    if (gemm.k == 0) return refuse("K is 0 but TMA cannot describe an empty matrix; use another kernel family");
    for (const MatrixGeometry* matrix : {&gemm.a_matrix, &gemm.b_matrix, &gemm.out_matrix}) {
        if (Support addressable = tma_can_address(*matrix); !addressable) return addressable;
    }
    const Extent tiles = cluster_tiles(kernel_of(request).shape.config, gemm);
    if (1.0 * tiles.m * tiles.n * static_cast<double>(gemm.batch) > 1 << 30) {
        return refuse("the problem has more than 2^30 tiles; split the batch");
    }
    return {};
}

/// Cycles from the first load to the last store, on the busiest multiprocessor.
inline double estimate_cycles(const Shape& shape, const GemmGeometry& gemm, int tiles_per_block) {
    const Config& config = shape.config;
    // A 64 x N wgmma takes N / 2 cycles to multiply and 16 + N / 4 to read its operands from shared memory.
    const double multiplying = 4.0 * config.tile.m / wgmma_rows * larger(config.tile.n / 2, 16 + config.tile.n / 4);
    constexpr double l2_bytes_per_cycle = 40;
    const double loading = (1.0 * config.tile.m / config.cluster.n + 1.0 * config.tile.n / config.cluster.m) *
                           step_bytes / l2_bytes_per_cycle;
    // Loads that the multiplications hide still draw power, which lowers the clock.
    const double main_loop =
        static_cast<double>(ceil_div(gemm.k, shape.depth)) * (larger(multiplying, loading) + 0.25 * loading);
    const double storing = 400 + config.tile.size() * shape.out_bytes / 32.0;
    const double per_tile =
        config.schedule == Schedule::cooperative ? main_loop + storing : larger(main_loop, storing) + 200;
    return tiles_per_block * per_tile + (config.schedule == Schedule::cooperative ? 0 : storing);
}

inline LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    const Extent tiles = cluster_tiles(kernel.shape.config, gemm);
    const int count = tiles.size() * static_cast<int>(gemm.batch);
    const int clusters = smaller(count, resident_clusters(kernel, request.device));
    constexpr double launch_seconds = 2e-6;
    const double cycles = estimate_cycles(kernel.shape, gemm, ceil_div(count, clusters));
    return {.estimated_seconds = launch_seconds + cycles / request.device.clock_hz,
            .workers = clusters,
            .knobs = {.tile_band = choose_band(knobs.tile_band, tiles, cluster_tile(kernel.shape.config), clusters)}};
}

inline void launch_gemm(const Request& request, const LaunchSetup& setup, const Arguments& arguments,
                        hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const GemmGeometry& gemm = gemm_of(request);
    const Shape& shape = kernel.shape;
    // Here and not in set_up_gemm, because it loads the kernel, and most plans are only ranked.
    check(cudaFuncSetAttribute(kernel.entry, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes),
          "reserving shared memory");
    const GemmParams params{
        .a = make_tensor_map(arguments.a, gemm.a_matrix, gemm.batch, kernel.a_box),
        .b = make_tensor_map(arguments.b, gemm.b_matrix, gemm.batch, kernel.b_box),
        .out = make_tensor_map(arguments.out, gemm.out_matrix, gemm.batch, {shape.piece_columns, warp_rows}),
        .order = {cluster_tiles(shape.config, gemm), static_cast<int>(gemm.batch), setup.knobs.tile_band},
        .steps = static_cast<int>(ceil_div(gemm.k, shape.depth)),
        .a_is_batched = gemm.a_matrix.batch_stride != 0,
        .b_is_batched = gemm.b_matrix.batch_stride != 0};
    check(cudaLaunchKernelEx(ClusterLaunch(shape, setup.workers, stream).config(), kernel.entry, params),
          "launching a kernel");
}

inline constexpr KernelFamily gemm_family{"hopper", support_gemm, set_up_gemm, launch_gemm};

template <class Spec>
struct GemmInstance {
    using Kernel = GemmKernel<Spec>;
    static constexpr CompiledGemm kernel{Kernel::shape, Kernel::ATile::box, Kernel::BTile::box, entry<Kernel>};
    static constexpr InstanceRecord record = make_record<Spec>(gemm_family, &kernel, 1000);
};

}  // namespace ck::detail::hopper
