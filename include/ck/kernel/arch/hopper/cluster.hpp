// The blocks of a cluster whose shape is chosen at launch.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail::hopper {

/// A block's rank is x + y * (blocks along x) + z * (blocks along x and y).
CK_DEVICE dim3 place_in_cluster() {
    dim3 place;
    asm("mov.u32 %0, %%cluster_ctaid.x; mov.u32 %1, %%cluster_ctaid.y; mov.u32 %2, %%cluster_ctaid.z;"
        : "=r"(place.x), "=r"(place.y), "=r"(place.z));
    return place;
}

CK_DEVICE int cluster_index_z() {
    int index;
    asm("mov.u32 %0, %%clusterid.z;" : "=r"(index));
    return index;
}

/// Like cluster_sync, but each block then sees what the others wrote to shared memory.
CK_DEVICE void cluster_barrier() {
    asm volatile("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;" ::: "memory");
}

/// From the shared memory of the block of that rank.
CK_DEVICE Pack<float, 4> load_from_block(int rank, SharedAddress address) {
    Pack<float, 4> values;
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %4, %5;"
        "ld.shared::cluster.v4.f32 {%0, %1, %2, %3}, [remote]; }"
        : "=f"(values.words[0]), "=f"(values.words[1]), "=f"(values.words[2]), "=f"(values.words[3])
        : "r"(address), "r"(rank));
    return values;
}

}  // namespace ck::detail::hopper
