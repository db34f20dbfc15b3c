// The primitives of NVIDIA GPUs from sm_80 on. Include arch/gpu.hpp, not this.
#pragma once

#include <cuda_runtime_api.h>

#include "ck/instances/data_type.hpp"

namespace ck::detail::gpu {

template <Architecture... Accepted>
inline constexpr bool compiling_for = ((Accepted == Architecture::nvidia) || ...);

/// The most that is passed to one kernel as arguments.
inline constexpr int max_argument_bytes = 8192;

CK_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
CK_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }
CK_DEVICE int block_count() { return static_cast<int>(gridDim.x); }

/// Waits for the block's threads and for their accesses to shared memory.
CK_DEVICE void block_barrier() { __syncthreads(); }

/// The word of the lane whose number differs from this one's by the bit `distance`. All of the wave take part.
CK_DEVICE std::uint32_t exchange_lanes(std::uint32_t word, int distance) {
    return __shfl_xor_sync(~0U, word, distance);
}

/// Says that a pointer which was read from memory is to global memory.
template <class T>
CK_DEVICE T* as_global(T* pointer) {
    auto address = reinterpret_cast<std::size_t>(pointer);
    // Hides where the address came from. If nvcc 13.0 can trace it, compiling may never end.
    asm("" : "+l"(address));
    return static_cast<T*>(__cvta_global_to_generic(address));
}

/// Keeps the compiler from working the value out again at each use, which it does to spare a register.
CK_DEVICE int computed_once(int value) {
    asm("" : "+r"(value));
    return value;
}

/// Says that all lanes have the same value, so that it can lie in a scalar register.
template <class T>
CK_DEVICE T uniform(T value) {
    return value;
}

/// The vector at `base + offset`, or zeros without a read. `base` is uniform, and `offset` under 3 GiB.
template <class Vector>
CK_DEVICE Vector load_or_zeros(const std::byte* base, std::uint32_t offset, bool exists) {
    Vector vector{};
    if (exists) vector = Vector::load(as_global(base) + offset);
    return vector;
}

/// Four of the eight bytes of two words. Each hexadecimal digit names one.
CK_DEVICE std::uint32_t choose_bytes(std::uint32_t first, std::uint32_t second, std::uint32_t digits) {
    return __byte_perm(first, second, digits);
}

/// Asks L2 for the line at this address.
CK_DEVICE void prefetch_line(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

CK_DEVICE void atomic_add(float* sum, float value) { atomicAdd(sum, value); }

/// Returns the count before.
CK_DEVICE int atomic_increment(int* count) { return atomicAdd(count, 1); }

/// Waits until the previous kernel of the stream has finished and its writes are visible. Every kernel must call it
/// before it touches global memory.
CK_DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel of the stream start its own set-up, on multiprocessors that have room.
CK_DEVICE void release_next_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Starts copying `Bytes` from `base + offset` to `to + lane_offset` in shared memory, without passing through
/// registers. `to` and `base` are uniform.
template <int Bytes>
CK_DEVICE void copy_to_shared(std::byte* to, int lane_offset, const std::byte* base, std::uint32_t offset) {
    const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to + lane_offset));
    base = as_global(base);
    if constexpr (Bytes == 16) {
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(address), "l"(base + offset));
    } else {
        asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(address), "l"(base + offset),
                     "n"(Bytes));
    }
}

/// The same, but if they do not exist it writes zeros, and `from` may point anywhere. Fewer than 16 always stay in L1.
template <int Bytes = 16, bool StaysInL1 = false>
CK_DEVICE void copy_or_clear(void* to, const void* from, bool exists) {
    const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
#define CK_COPY(level)                                                             \
    asm volatile("{ .reg .pred skip; setp.eq.b32 skip, %2, 0; cp.async." level     \
                 ".shared.global.L2::128B [%0], [%1], %3, skip; }" ::"r"(address), \
                 "l"(from), "r"(int{exists}), "n"(Bytes))
    if constexpr (Bytes < 16 || StaysInL1) {
        CK_COPY("ca");
    } else {
        CK_COPY("cg");
    }
#undef CK_COPY
}

CK_DEVICE void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits until at most `Pending` of this thread's groups of copies are unfinished. AMD waits for all, unless
/// `Copies` says how many each of those groups has.
template <int Pending, int Copies = 0>
CK_DEVICE void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// Ends one of several branches that store different registers to the same place. Without it the compiler may merge
/// them into one that indexes the registers, which moves them to memory.
template <int Branch>
CK_DEVICE void keep_apart() {
    asm volatile("// branch %0" ::"n"(Branch) : "memory");
}

// Scheduling is left to ptxas and to the hardware.
CK_DEVICE void hold_schedule() {}
template <class Vector>
CK_DEVICE void first_use(Vector&) {}
template <int Priority>
CK_DEVICE void set_wave_priority() {}

/// Loads four blocks of 8 rows of 16 bytes from shared memory. Lane l gives the address of row l % 8 of block l / 8,
/// and gets word l % 4 of row l / 4 of each.
CK_DEVICE void load_matrices(std::uint32_t (&words)[4], const void* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row))));
}

/// The same, but lane l gets element l / 4 of rows 2 (l % 4) and 2 (l % 4) + 1.
CK_DEVICE void load_transposed_matrices(std::uint32_t (&words)[4], const void* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row))));
}

/// sums += a * b on a 16 x 8 block, with 32 bytes of K. The operands are the instruction's registers, in its order.
template <DataType Type, class Sum>
CK_DEVICE void mma_sync(Sum (&sums)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[2]) {
#define CK_MMA(shape, constraint)                                                                    \
    asm("mma.sync.aligned." shape " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]), constraint(sums[3])         \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
    if constexpr (Type == DataType::f16) CK_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    if constexpr (Type == DataType::bf16) CK_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    if constexpr (Type == DataType::tf32) CK_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
    if constexpr (Type == DataType::i8) CK_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
#undef CK_MMA
}

/// The same for m16n8k4 in f64, which sm_80 has only as two halves.
CK_DEVICE void mma_sync_f64(double (&sums)[4], const double (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a[0]), "d"(a[1]), "d"(b));
#else
    CK_UNROLL
    for (int half = 0; half < 2; ++half) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[2 * half]), "+d"(sums[2 * half + 1])
            : "d"(a[half]), "d"(b));
    }
#endif
}

CK_DEVICE std::uint32_t round_to_tf32(float value) {
    std::uint32_t bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return bits;
}

/// Before sm_90, shared memory may hold fewer blocks than a kernel asks for. Those may then have the registers.
constexpr int blocks_that_fit(int blocks, [[maybe_unused]] int shared_bytes) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
    return larger(smaller(blocks, (164 << 10) / (shared_bytes + 1024)), 1);
#else
    return blocks;
#endif
}

// Takes a type because nvcc 13.0 emits a broken host stub when a __global__ template takes a namespaced struct value.
// SharedBytes is there for scripts/check-kernels, which reads it from the name.
template <class Kernel, int SharedBytes>
__global__ void __launch_bounds__(Kernel::threads, blocks_that_fit(Kernel::blocks_per_unit, SharedBytes))
    entry(const __grid_constant__ typename Kernel::Params params) {
    extern __shared__ __align__(1024) std::byte shared_memory[];
    if constexpr (Kernel::is_available) {
        Kernel::run(params, shared_memory);
    } else {
        __trap();
    }
}

template <class Kernel>
const void* entry_address() {
    return reinterpret_cast<const void*>(entry<Kernel, Kernel::shared_bytes>);
}

}  // namespace ck::detail::gpu
