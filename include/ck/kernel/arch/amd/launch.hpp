// Launching on AMD GPUs. Include arch/launch.hpp, not this.
#pragma once

#include "ck/kernel/arch/gpu.hpp"

namespace ck::detail::gpu {

inline void launch(const KernelHandle& kernel, const Device&, int blocks, const void* params, hipStream_t stream) {
    void* arguments[] = {const_cast<void*>(params)};
    const hipError_t status =
        hipLaunchKernel(kernel.entry(), dim3(blocks), dim3(kernel.threads), arguments, kernel.shared_bytes, stream);
    if (status == hipSuccess) return;
    static_cast<void>(hipGetLastError());
    throw Error(ErrorCode::runtime, std::string("launching a kernel failed: ") + hipGetErrorString(status));
}

}  // namespace ck::detail::gpu
