// Runs a functor for each index, on the device. Sources that include this are compiled in the back end's language.
#pragma once

#include <algorithm>
#include <cstdint>

#include "ck/instances/device.hpp"

namespace ck::profiler {

/// SplitMix64, so that a random value depends only on a seed and an index.
CK_HOST_DEVICE inline std::uint64_t mix(std::uint64_t state) {
    state += 0x9e3779b97f4a7c15;
    state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
    state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
    return state ^ (state >> 31);
}

#if CK_BACKEND_CPU

template <class Body>
void for_each(std::int64_t count, const Body& body) {
#pragma omp parallel for if (count > 1024)
    for (std::int64_t index = 0; index < count; ++index) body(index);
}

/// Many indices may write one slot. Any of them may win.
inline void write_any(std::int64_t* slot, std::int64_t value) { __atomic_store_n(slot, value, __ATOMIC_RELAXED); }

#else

template <class Body>
__global__ void for_each_kernel(std::int64_t count, Body body) {
    const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
    for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += stride) {
        body(index);
    }
}

template <class Body>
void for_each(std::int64_t count, const Body& body) {
    if (count == 0) return;
    constexpr int threads = 256;
    const auto blocks = static_cast<unsigned>(std::min<std::int64_t>((count + threads - 1) / threads, 1 << 16));
    for_each_kernel<<<blocks, threads>>>(count, body);
    throw_on_failure(hipGetLastError(), "launching one of the profiler's kernels");
}

CK_HOST_DEVICE inline void write_any(std::int64_t* slot, std::int64_t value) { *slot = value; }

#endif

}  // namespace ck::profiler
