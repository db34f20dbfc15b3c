#pragma once

#include <array>
#include <map>
#include <mutex>

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/gemm/hopper/config.hpp"

namespace ck::detail::hopper {

/// How many clusters work at once. Pairs always fit, but larger clusters strand some multiprocessors. Each block of the
/// handle must take a whole one, or a share that the kernel's registers allow, so that the answer serves all such
/// kernels.
inline int resident_clusters(const gpu::KernelHandle& kernel, int cluster_size, const Device& device,
                             int blocks_per_unit = 1) {
    if (cluster_size <= 2) return larger(device.compute_units * blocks_per_unit / cluster_size, 1);
    static std::mutex mutex;
    static std::map<std::array<int, 3>, int> known;
    const std::lock_guard lock(mutex);
    int& clusters = known[{device.ordinal, cluster_size, blocks_per_unit}];
    if (clusters == 0) {
        gpu::LaunchConfig one_cluster(kernel, device, cluster_size, cluster_size, nullptr);
        if (blocks_per_unit > 1) one_cluster.use_shared_bytes(max_shared_bytes(blocks_per_unit));
        gpu::check(cudaOccupancyMaxActiveClusters(&clusters, kernel.entry(), one_cluster.get()),
                   "counting resident clusters");
    }
    return larger(clusters, 1);
}

}  // namespace ck::detail::hopper
