// Thin wrappers of the sm_90a instructions, other than wgmma, that the Hopper kernel uses.
#pragma once

#include <cuda.h>

#include "ck/kernel/arch/gpu.hpp"

namespace ck::detail::hopper {

#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDA_ARCH__)
inline constexpr bool compiling_for_hopper = true;
#else
inline constexpr bool compiling_for_hopper = false;
#endif

/// An address in the shared state space.
using SharedAddress = std::uint32_t;

inline constexpr int warp_size = 32;
inline constexpr int warps_per_group = 4;
inline constexpr int group_size = warp_size * warps_per_group;

CK_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }

/// The same, read anew. What follows from it is then worked out on the spot, and takes no registers until then.
CK_DEVICE int fresh_lane_index() {
    int lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    __builtin_assume(lane >= 0 && lane < warp_size);
    return lane;
}

CK_DEVICE int fresh_thread_index() {
    int thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    __builtin_assume(thread >= 0 && thread < 1024);
    return thread;
}

/// Tells the compiler that a value is the same in all lanes, which keeps what follows from it in uniform registers.
CK_DEVICE int uniform(int value) { return __shfl_sync(~0U, value, 0); }

/// The word of lane `first` + lane % 4. The instruction's mask does the adding, which spares a register for each index.
CK_DEVICE std::uint32_t from_quad(std::uint32_t word, int first) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 0x31f, 0xffffffff;" : "+r"(word) : "r"(first));
    return word;
}

CK_DEVICE int warp_index() { return uniform(static_cast<int>(threadIdx.x) / warp_size); }

/// True in one lane of a converged warp, and always the same one.
CK_DEVICE bool elect_one() {
    std::uint32_t elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
    return elected != 0;
}

CK_DEVICE int rank_in_cluster() {
    int rank;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

/// Like __syncthreads, but threads may call it in different places, or exit instead. The same holds for cluster_sync.
CK_DEVICE void sync_living_threads() { asm volatile("barrier.sync 0;" ::: "memory"); }

CK_DEVICE void cluster_sync() { asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory"); }

template <int Registers>
CK_DEVICE void shrink_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
CK_DEVICE void grow_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

/// An mbarrier in shared memory.
struct Barrier {
    static constexpr int bytes = 8;
    SharedAddress address;

    CK_DEVICE void initialize(int arrivals) const {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
    }
    CK_DEVICE void arrive() const {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
    }
    /// Arrives on the barrier at the same place in another block of the cluster.
    CK_DEVICE void arrive_in(int rank) const {
        asm volatile(
            "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
            "mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(address),
            "r"(rank)
            : "memory");
    }
    CK_DEVICE void arrive_expecting(int transfer_bytes) const {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(transfer_bytes)
                     : "memory");
    }
    /// Waits until the phase with this parity has completed.
    CK_DEVICE void wait(int parity) const {
        asm volatile(
            "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
            "@!done bra again; }" ::"r"(address),
            "r"(parity)
            : "memory");
    }
};

CK_DEVICE void publish_barriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

/// A position in a three-dimensional tensor map, innermost axis first.
struct Coordinates {
    int inner, outer, entry;
};

CK_DEVICE void prefetch(const CUtensorMap& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory"); }

/// Must come before a thread uses a map that an earlier kernel wrote to global memory.
CK_DEVICE void acquire(const CUtensorMap& map) {
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(&map) : "memory");
}

/// Brings a box into L2.
CK_DEVICE void tma_prefetch(const CUtensorMap& map, Coordinates at) {
    asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(&map), "r"(at.inner),
                 "r"(at.outer), "r"(at.entry));
}

CK_DEVICE void tma_load(SharedAddress to, const CUtensorMap& map, Coordinates at, Barrier done) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
        "l"(&map), "r"(at.inner), "r"(at.outer), "r"(at.entry), "r"(done.address)
        : "memory");
}

/// The data and the byte count land at the same addresses in each block whose bit is set in `receivers`.
CK_DEVICE void tma_multicast(SharedAddress to, const CUtensorMap& map, Coordinates at, Barrier done,
                             std::uint16_t receivers) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
        "l"(&map), "r"(at.inner), "r"(at.outer), "r"(at.entry), "r"(done.address), "h"(receivers)
        : "memory");
}

/// A position in a four-dimensional tensor map, innermost axis first.
struct Coordinates4 {
    int of[4];
};

CK_DEVICE void tma_prefetch_4d(const CUtensorMap& map, Coordinates4 at) {
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(&map), "r"(at.of[0]),
                 "r"(at.of[1]), "r"(at.of[2]), "r"(at.of[3]));
}

CK_DEVICE void tma_load_4d(SharedAddress to, const CUtensorMap& map, Coordinates4 at, Barrier done) {
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(to),
        "l"(&map), "r"(at.of[0]), "r"(at.of[1]), "r"(at.of[2]), "r"(at.of[3]), "r"(done.address)
        : "memory");
}

/// Where an im2col load starts: a channel, and the first window's corner in an image.
struct WindowStart {
    int channel, w, h, d, image;
};

/// Loads neighbouring pixels of one row of an image.
CK_DEVICE void tma_load_row(SharedAddress to, const CUtensorMap& map, WindowStart at, Barrier done) {
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4, %5, %6}], [%7];" ::"r"(to),
        "l"(&map), "r"(at.channel), "r"(at.w), "r"(at.h), "r"(at.d), "r"(at.image), "r"(done.address)
        : "memory");
}

/// Loads one tap of consecutive windows. `reach` is the tap's distance from the corner: W, H and D. A map of two
/// spatial axes ignores D.
template <bool Multicasts>
CK_DEVICE void tma_gather(SharedAddress to, const CUtensorMap& map, bool has_depth, WindowStart at,
                          const std::uint16_t (&reach)[3], Barrier done, std::uint16_t receivers) {
#define CK_GATHER(rank, multicast, operands)                                                                          \
    asm volatile("cp.async.bulk.tensor." rank ".shared::cluster.global.im2col.mbarrier::complete_tx::bytes" multicast \
                 " [%0], " operands ::"r"(to),                                                                        \
                 "l"(&map), "r"(done.address), "r"(at.channel), "r"(at.w), "r"(at.h), "r"(at.d), "r"(at.image),       \
                 "h"(reach[0]), "h"(reach[1]), "h"(reach[2]), "h"(receivers)                                          \
                 : "memory")
    if (has_depth) {
        if constexpr (Multicasts)
            CK_GATHER("5d", ".multicast::cluster", "[%1, {%3, %4, %5, %6, %7}], [%2], {%8, %9, %10}, %11;");
        if constexpr (!Multicasts) CK_GATHER("5d", "", "[%1, {%3, %4, %5, %6, %7}], [%2], {%8, %9, %10};");
    } else {
        if constexpr (Multicasts)
            CK_GATHER("4d", ".multicast::cluster", "[%1, {%3, %4, %5, %7}], [%2], {%8, %9}, %11;");
        if constexpr (!Multicasts) CK_GATHER("4d", "", "[%1, {%3, %4, %5, %7}], [%2], {%8, %9};");
    }
#undef CK_GATHER
}

CK_DEVICE void tma_store(const CUtensorMap& map, Coordinates at, SharedAddress from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(&map),
                 "r"(at.inner), "r"(at.outer), "r"(at.entry), "r"(from)
                 : "memory");
}

CK_DEVICE void close_store_group() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/// Waits until at most `Pending` of this thread's groups of stores are still reading shared memory.
template <int Pending>
CK_DEVICE void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// Makes this thread's writes to shared memory visible to TMA and wgmma.
CK_DEVICE void publish_shared_writes() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// Stores four 8 x 8 matrices of 16-bit values. Lane l gives the address of row l % 8 of matrix l / 8.
template <class Pair>
CK_DEVICE void store_matrices(SharedAddress row, const Pair* pairs) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(pairs[0].words[0]),
                 "r"(pairs[1].words[0]), "r"(pairs[2].words[0]), "r"(pairs[3].words[0])
                 : "memory");
}

}  // namespace ck::detail::hopper
