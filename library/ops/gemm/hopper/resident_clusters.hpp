#pragma once

#include <map>
#include <mutex>

#include "ck/kernel/arch/launch.hpp"

namespace ck::detail::hopper {

/// How many clusters work at once. Pairs always fit, but larger clusters strand some multiprocessors. Each block of the
/// kernel must take a whole one, so that the answer serves all such kernels.
inline int resident_clusters(const gpu::KernelHandle& kernel, int cluster_size, const Device& device) {
    if (cluster_size <= 2) return larger(device.compute_units / cluster_size, 1);
    static std::mutex mutex;
    static std::map<std::pair<int, int>, int> known;
    const std::lock_guard lock(mutex);
    int& clusters = known[{device.ordinal, cluster_size}];
    if (clusters == 0) {
        const gpu::LaunchConfig one_cluster(kernel, device, cluster_size, cluster_size, nullptr);
        gpu::check(cudaOccupancyMaxActiveClusters(&clusters, kernel.entry(), one_cluster.get()),
                   "counting resident clusters");
    }
    return larger(clusters, 1);
}

}  // namespace ck::detail::hopper
