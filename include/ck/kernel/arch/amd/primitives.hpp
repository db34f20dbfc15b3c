// The primitives of AMD GPUs; nvidia/primitives.hpp says what each does. Include arch/gpu.hpp, not this.
#pragma once

#include "ck/instances/detail/small_float.hpp"

namespace ck::detail::gpu {

#if !defined(__HIP_DEVICE_COMPILE__)
inline constexpr Architecture architecture = Architecture::host;
#elif defined(__gfx90a__)
inline constexpr Architecture architecture = Architecture::cdna2;
#elif defined(__gfx942__)
inline constexpr Architecture architecture = Architecture::cdna3;
#elif defined(__gfx950__)
inline constexpr Architecture architecture = Architecture::cdna4;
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

// It waits for LDS alone. __syncthreads would also wait for the global loads that a pipeline has in flight, and on RDNA
// under clang 19 so would any fence.
CK_DEVICE void block_barrier() {
#if defined(__GFX11__)
    asm volatile("s_waitcnt lgkmcnt(0)\n\ts_barrier" ::: "memory");
#elif defined(__GFX12__)
    asm volatile("s_wait_dscnt 0x0\n\ts_barrier_signal -1\n\ts_barrier_wait -1" ::: "memory");
#elif defined(__GFX9__)
    constexpr int only_lds = 0xc07f;
    asm volatile("" ::: "memory");
    __builtin_amdgcn_s_waitcnt(only_lds);
    __builtin_amdgcn_s_barrier();
    asm volatile("" ::: "memory");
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

template <class T>
CK_DEVICE T uniform(T value) {
    struct Words {
        int of[sizeof(T) / 4];  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
    } words = bit_cast<Words>(value);
    for (int& word : words.of) word = __builtin_amdgcn_readfirstlane(word);
    return bit_cast<T>(words);
}

CK_DEVICE std::uint32_t choose_bytes(std::uint32_t first, std::uint32_t second, std::uint32_t digits) {
    const std::uint32_t spread =
        (digits & 0xf) | (digits & 0xf0) << 4 | (digits & 0xf00) << 8 | (digits & 0xf000) << 12;
    return __builtin_amdgcn_perm(second, first, spread);
}

CK_DEVICE void atomic_add(float* sum, float value) { atomicAdd(sum, value); }
CK_DEVICE int atomic_increment(int* count) { return atomicAdd(count, 1); }

// Kernels of a stream never overlap.
CK_DEVICE void wait_for_previous_kernel() {}
CK_DEVICE void release_next_kernel() {}

/// These GPUs have no instruction for it.
CK_DEVICE void prefetch_line(const void*) {}

/// A buffer load takes its base from scalar registers, and gives zeros for an offset past the range.
using Buffer = std::int32_t __attribute__((vector_size(16)));
inline constexpr std::uint32_t buffer_range = 0xc0000000;

CK_DEVICE Buffer buffer_at(const std::byte* base) {
    constexpr int raw_words = compiling_for<Architecture::rdna3, Architecture::rdna4> ? 0x31004000 : 0x20000;
    // An address of global memory has 48 bits, so the stride above it stays 0.
    const auto address = reinterpret_cast<std::uintptr_t>(base);
    return Buffer{static_cast<int>(address), static_cast<int>(address >> 32), static_cast<int>(buffer_range),
                  raw_words};
}

// Declared by their LLVM names, since clang 17 and 18 have no builtins for them.
using TwoWords = std::int32_t __attribute__((vector_size(8)));
__device__ std::uint8_t buffer_load_1(Buffer, std::uint32_t, int, int) __asm("llvm.amdgcn.raw.buffer.load.i8");
__device__ std::uint16_t buffer_load_2(Buffer, std::uint32_t, int, int) __asm("llvm.amdgcn.raw.buffer.load.i16");
__device__ std::uint32_t buffer_load_4(Buffer, std::uint32_t, int, int) __asm("llvm.amdgcn.raw.buffer.load.i32");
__device__ TwoWords buffer_load_8(Buffer, std::uint32_t, int, int) __asm("llvm.amdgcn.raw.buffer.load.v2i32");
__device__ Buffer buffer_load_16(Buffer, std::uint32_t, int, int) __asm("llvm.amdgcn.raw.buffer.load.v4i32");

template <class Vector>
CK_DEVICE Vector load_or_zeros(const std::byte* base, std::uint32_t offset, bool exists) {
    const Buffer buffer = buffer_at(base);
    const std::uint32_t at = exists ? offset : buffer_range;
    if constexpr (sizeof(Vector) == 1) return bit_cast<Vector>(buffer_load_1(buffer, at, 0, 0));
    if constexpr (sizeof(Vector) == 2) return bit_cast<Vector>(buffer_load_2(buffer, at, 0, 0));
    if constexpr (sizeof(Vector) == 4) return bit_cast<Vector>(buffer_load_4(buffer, at, 0, 0));
    if constexpr (sizeof(Vector) == 8) return bit_cast<Vector>(buffer_load_8(buffer, at, 0, 0));
    if constexpr (sizeof(Vector) >= 16) {
        Buffer parts[sizeof(Vector) / 16];
        CK_UNROLL
        for (unsigned i = 0; i < sizeof(Vector) / 16; ++i) parts[i] = buffer_load_16(buffer, at + 16 * i, 0, 0);
        return bit_cast<Vector>(parts);
    }
}

/// CDNA only. All lanes must take part, and lane l writes `Bytes` times l after lane 0.
///
/// It is hidden from the compiler, which would wait for all such copies before each read from LDS. So it must itself
/// leave the five cycles that a new scalar needs to reach the memory unit.
template <int Bytes>
CK_DEVICE void copy_to_shared([[maybe_unused]] std::byte* to, [[maybe_unused]] int lane_offset,
                              [[maybe_unused]] const std::byte* base, [[maybe_unused]] std::uint32_t offset) {
    static_assert(Bytes == 4 || (Bytes == 16 && compiling_for<Architecture::cdna4, Architecture::host>),
                  "CDNA copies 4 bytes a lane straight to LDS, and gfx950 also 16");
#if defined(__HIP_DEVICE_COMPILE__)
    using LdsPointer = __attribute__((address_space(3))) std::byte*;
    const auto first = static_cast<int>(reinterpret_cast<std::uintptr_t>((LdsPointer)to)) + uniform(lane_offset);
#define CK_COPY(width)                                                                                       \
    asm volatile("s_nop 4\n\tbuffer_load_" width " %0, %1, 0 offen lds" ::"v"(offset), "s"(buffer_at(base)), \
                 "{m0}"(first)                                                                               \
                 : "memory")
    if constexpr (Bytes == 4) CK_COPY("dword");
    if constexpr (Bytes == 16) CK_COPY("dwordx4");
#undef CK_COPY
#endif
}
// NOLINTEND(performance-no-int-to-ptr)

/// Only NVIDIA has it.
template <int Bytes = 16, bool StaysInL1 = false>
CK_DEVICE void copy_or_clear(void* to, const void* from, bool exists);

CK_DEVICE void close_copy_group() {}

/// The hardware counts up to 63 loads, and no groups.
template <int Pending, int Copies = 0>
CK_DEVICE void wait_for_copies() {
    asm volatile("s_waitcnt vmcnt(%0)" ::"n"(smaller(Pending * Copies, 63)) : "memory");
}

template <int Branch>
CK_DEVICE void keep_apart() {
    asm volatile("; branch %0" ::"n"(Branch) : "memory");
}

/// A loaded vector is first used here, and until then stays whole in the registers that it was loaded into. Else the
/// compiler may move its words to where they will be needed right after the load, and wait for it there.
template <class Vector>
CK_DEVICE void first_use([[maybe_unused]] Vector& vector) {
#if defined(__HIP_DEVICE_COMPILE__)
    if constexpr (sizeof(Vector) == 16) {
        auto words = bit_cast<Buffer>(vector);
        asm volatile("" : "+v"(words));
        vector = bit_cast<Vector>(words);
    }
#endif
}

/// The compiler moves no instruction across this.
CK_DEVICE void hold_schedule() { __builtin_amdgcn_sched_barrier(0); }

template <int Priority>
CK_DEVICE void set_wave_priority() {
    __builtin_amdgcn_s_setprio(Priority);
}

template <class Kernel>
inline constexpr int fewest_waves = 1;
template <class Kernel>
    requires(Kernel::waves_per_simd > 1)
inline constexpr int fewest_waves<Kernel> = Kernel::waves_per_simd;

template <class Kernel, int SharedBytes>
__global__ void __launch_bounds__(Kernel::threads, fewest_waves<Kernel>) entry(const typename Kernel::Params params) {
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
