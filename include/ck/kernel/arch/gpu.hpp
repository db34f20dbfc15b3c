// Brings in the primitives of the target that is being compiled for. Each file defines the same names.
#pragma once

#include <hip/hip_runtime.h>

#include "ck/instances/detail/instance_record.hpp"
#include "ck/instances/device.hpp"
#include "ck/instances/error.hpp"
#include "ck/kernel/core/common.hpp"

namespace ck::detail::gpu {

/// The matrix units that the current compiler pass can use.
enum class Architecture : std::uint8_t { host, nvidia, cdna2, cdna3, cdna4, rdna3, rdna4, other_amd };

/// A kernel is a type with `threads`, `shared_bytes`, `blocks_per_unit`, `is_available`, `Params`, and
/// `run(params, shared memory)`. AMD reads an optional `waves_per_simd` in place of the blocks. This is what is left of
/// it for code that is not a template.
struct KernelHandle {
    const void* (*entry)();
    int threads;
    int shared_bytes;
};

}  // namespace ck::detail::gpu

#if defined(CK_GPU_PRIMITIVES)
#include CK_GPU_PRIMITIVES
#elif defined(__CUDACC__)
#include "ck/kernel/arch/nvidia/primitives.hpp"
#elif defined(__HIP__)
#include "ck/kernel/arch/amd/primitives.hpp"
#else
#error "GPU kernels must be compiled as CUDA or HIP"
#endif

namespace ck::detail::gpu {

template <class Kernel>
inline constexpr KernelHandle handle_of{entry_address<Kernel>, Kernel::threads, Kernel::shared_bytes};

/// Defaults for a kernel that needs no shared memory and no special instruction.
struct PlainKernel {
    static constexpr int shared_bytes = 0;
    static constexpr int blocks_per_unit = 1;
    static constexpr bool is_available = true;
};

}  // namespace ck::detail::gpu
