// The primitives of AMD GPUs; nvidia.hpp says what each does. Include arch/gpu.hpp, not this.
#pragma once

#include "ck/instances/data_type.hpp"

namespace ck::detail::gpu {

#if !defined(__HIP_DEVICE_COMPILE__)
inline constexpr Architecture architecture = Architecture::host;
#elif defined(__gfx90a__)
inline constexpr Architecture architecture = Architecture::cdna2;
#elif defined(__gfx942__)
inline constexpr Architecture architecture = Architecture::cdna3;
#elif defined(__GFX11__)
inline constexpr Architecture architecture = Architecture::rdna3;
#elif defined(__gfx1200__) || defined(__gfx1201__)
inline constexpr Architecture architecture = Architecture::rdna4;
#else
inline constexpr Architecture architecture = Architecture::other_amd;
#endif

template <Architecture... Accepted>
inline constexpr bool compiling_for = ((Accepted == architecture) || ...);

inline constexpr int max_argument_bytes = 3584;

CK_DEVICE int thread_index() { return static_cast<int>(__builtin_amdgcn_workitem_id_x()); }
CK_DEVICE int block_index() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }
CK_DEVICE int block_count() { return static_cast<int>(gridDim.x); }

// The fences name LDS alone. Those of __syncthreads would also wait for the global loads that a pipeline has in flight.
CK_DEVICE void block_barrier() {
#if __clang_major__ >= 19
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
#else
    __syncthreads();
#endif
}

CK_DEVICE std::uint32_t exchange_lanes(std::uint32_t word, int distance) { return __shfl_xor(word, distance); }

// NOLINTBEGIN(performance-no-int-to-ptr): a direct cast between address spaces and back would be folded away.
template <class T>
CK_DEVICE T* as_global(T* pointer) {
    return (T*)reinterpret_cast<__attribute__((address_space(1))) T*>(reinterpret_cast<std::uintptr_t>(pointer));
}

CK_DEVICE int computed_once(int value) { return value; }

CK_DEVICE void atomic_add(float* sum, float value) { atomicAdd(sum, value); }

// Kernels of a stream never overlap.
CK_DEVICE void wait_for_previous_kernel() {}
CK_DEVICE void release_next_kernel() {}

/// These GPUs have no instruction for it.
CK_DEVICE void prefetch_line(const void*) {}

using BufferResource = std::int32_t __attribute__((vector_size(16)));
using LdsPointer = __attribute__((address_space(3))) std::uint32_t*;

// Declared by its LLVM name because clang 19 crashes on the builtin.
__device__ void buffer_load_to_lds(BufferResource resource, LdsPointer to, int bytes, int lane_offset, int wave_offset,
                                   int fixed_offset, int cache_policy) __asm("llvm.amdgcn.raw.buffer.load.lds");

/// CDNA only. All lanes must take part, `base` must be the same in all, and lane l writes 4 l bytes after lane 0.
template <int Bytes>
CK_DEVICE void copy_to_shared(void* to, const std::byte* base, std::uint32_t offset) {
    static_assert(Bytes == 4, "CDNA copies one word a lane straight to LDS");
    constexpr int whole_range = -1, format_32_bit = 0x20000;
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    const auto uniform = [](std::uintptr_t value) { return __builtin_amdgcn_readfirstlane(static_cast<int>(value)); };
    const BufferResource resource{uniform(address), uniform(address >> 32) & 0xffff, whole_range, format_32_bit};
    const auto first = static_cast<std::uint32_t>(uniform(reinterpret_cast<std::uintptr_t>((LdsPointer)to)));
    buffer_load_to_lds(resource, reinterpret_cast<LdsPointer>(first), Bytes, static_cast<int>(offset), 0, 0, 0);
}
// NOLINTEND(performance-no-int-to-ptr)

/// Only NVIDIA has it.
template <int Bytes = 16, bool StaysInL1 = false>
CK_DEVICE void copy_or_clear(void* to, const void* from, bool exists);

CK_DEVICE void close_copy_group() {}

/// The hardware counts loads and not groups, so this waits for all.
template <int Pending>
CK_DEVICE void wait_for_copies() {
    asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
}

template <int Branch>
CK_DEVICE void keep_apart() {
    asm volatile("; branch %0" ::"n"(Branch) : "memory");
}

/// The compiler moves no instruction across this.
CK_DEVICE void hold_schedule() { __builtin_amdgcn_sched_barrier(0); }

template <int Priority>
CK_DEVICE void set_wave_priority() {
    __builtin_amdgcn_s_setprio(Priority);
}

/// Asks that the next `Count` instructions of the loop be of this kind: see tiled/interleave.hpp.
template <int Kind, int Count>
CK_DEVICE void schedule_next() {
    __builtin_amdgcn_sched_group_barrier(Kind, Count, 0);
}

template <class Kernel, int SharedBytes>
__global__ void __launch_bounds__(Kernel::threads) entry(const typename Kernel::Params params) {
    extern __shared__ __attribute__((aligned(16))) std::byte shared_memory[];
    if constexpr (Kernel::is_available) {
        Kernel::run(params, shared_memory);
    } else {
        __builtin_trap();
    }
}

template <class Kernel>
const void* entry_address() {
    return reinterpret_cast<const void*>(entry<Kernel, Kernel::shared_bytes>);
}

}  // namespace ck::detail::gpu
