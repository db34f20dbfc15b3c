// The copies, votes and named barriers of sm_90a that the GEMM kernel has no use for.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

/// Both places and the size are multiples of 16 bytes.
CK_DEVICE void bulk_load(SharedAddress to, const void* from, int bytes, Barrier done) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(done.address)
                 : "memory");
}

CK_DEVICE void bulk_prefetch(const void* from, int bytes) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
}

CK_DEVICE void copy_word(SharedAddress to, const void* from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from) : "memory");
}

/// Counts as one of the barrier's arrivals, when this thread's words have been copied.
CK_DEVICE void arrive_after_words(Barrier done) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(done.address) : "memory");
}

/// To that place in the block of that rank, where the barrier at the same place counts the 16 bytes.
CK_DEVICE void send_to_block(int rank, SharedAddress to, const float* four, Barrier done) {
    asm volatile(
        "{ .reg .b32 place, barrier; mapa.shared::cluster.u32 place, %0, %2; mapa.shared::cluster.u32 barrier, %1, %2;"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [place], {%3, %4, %5, %6}, [barrier]; }" ::
            "r"(to),
        "r"(done.address), "r"(rank), "f"(four[0]), "f"(four[1]), "f"(four[2]), "f"(four[3])
        : "memory");
}

/// Stores an 8 x 8 matrix of 16-bit values. Lane l, under 8, gives the address of row l.
template <bool Transposes>
CK_DEVICE void store_matrix(SharedAddress row, std::uint32_t pair) {
    if constexpr (Transposes) {
        asm volatile("stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%0], {%1};" ::"r"(row), "r"(pair) : "memory");
    } else {
        asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(row), "r"(pair) : "memory");
    }
}

CK_DEVICE void tma_store_4d(const CUtensorMap& map, Coordinates4 at, SharedAddress from) {
    asm volatile("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%1, %2, %3, %4}], [%5];" ::"l"(&map),
                 "r"(at.of[0]), "r"(at.of[1]), "r"(at.of[2]), "r"(at.of[3]), "r"(from)
                 : "memory");
}

/// The largest of three, of which the first is not negative. As integers, they take one instruction. In C++, nvcc would
/// keep a copy of each.
CK_DEVICE float raise_positive(float bound, float first, float second) {
    asm("{ .reg .b32 a, b, c; mov.b32 a, %0; mov.b32 b, %1; mov.b32 c, %2; max.s32 a, a, b; max.s32 a, a, c;"
        "mov.b32 %0, a; }"
        : "+f"(bound)
        : "f"(first), "f"(second));
    return bound;
}

CK_DEVICE bool any_lane(bool holds) { return __any_sync(~0U, holds) != 0; }

/// That of one lane, for all.
CK_DEVICE int from_lane(int value, int lane) { return __shfl_sync(~0U, value, lane); }

/// Barrier 0 is the whole block's.
template <int Threads>
CK_DEVICE void sync_threads_at(int barrier) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}

/// Counts at such a barrier, and goes on.
template <int Threads>
CK_DEVICE void arrive_at(int barrier) {
    asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}

}  // namespace ck::detail::hopper
