// gpu::launch for the target that is being compiled for. No kernel includes this. The emulator's primitives have their
// own.
#pragma once

#include "ck/kernel/arch/gpu.hpp"

#if defined(__CUDACC__)
#include "ck/kernel/arch/nvidia/launch.hpp"
#elif defined(__HIP__)
#include "ck/kernel/arch/amd/launch.hpp"
#endif

namespace ck::detail::gpu {

inline Support require_shared_memory(const KernelHandle& kernel, const Device& device) {
    if (static_cast<std::size_t>(kernel.shared_bytes) <= device.shared_memory_bytes) return {};
    return refuse("it needs ", kernel.shared_bytes, " bytes of shared memory but ", device.name, " has ",
                  device.shared_memory_bytes, "; use another instance");
}

}  // namespace ck::detail::gpu
