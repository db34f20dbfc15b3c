// Launching on NVIDIA GPUs. Include arch/launch.hpp, not this.
#pragma once

#include "ck/kernel/arch/gpu.hpp"

namespace ck::detail::gpu {

inline void check(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    static_cast<void>(cudaGetLastError());
    throw Error(ErrorCode::runtime, std::string(action) + " failed: " + cudaGetErrorString(status));
}

class LaunchConfig {
public:
    LaunchConfig(const KernelHandle& kernel, const Device& device, dim3 blocks, dim3 cluster, hipStream_t stream)
        : config_{.gridDim = blocks,
                  .blockDim = dim3(kernel.threads),
                  .dynamicSmemBytes = static_cast<std::size_t>(kernel.shared_bytes),
                  .stream = stream,
                  .attrs = attributes_,
                  .numAttrs = 0} {
        // Here and not when a plan is made, because it loads the kernel, and most plans are only ranked.
        if (kernel.shared_bytes > 48 << 10) {
            check(
                cudaFuncSetAttribute(kernel.entry(), cudaFuncAttributeMaxDynamicSharedMemorySize, kernel.shared_bytes),
                "reserving shared memory");
        }
        if (cluster.x * cluster.y * cluster.z > 1)
            add(cudaLaunchAttributeClusterDimension).clusterDim = {cluster.x, cluster.y, cluster.z};
        // The kernel may start while the previous one ends: see wait_for_previous_kernel. Older PTX lacks that wait.
        if (CK_PTX_VERSION >= 90 && !device.targets.front().starts_with("sm_8")) {
            add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
        }
    }
    LaunchConfig(const LaunchConfig&) = delete;

    /// Less than the handle's, which stays the kernel's limit for all threads.
    void use_shared_bytes(int bytes) { config_.dynamicSmemBytes = bytes; }

    const cudaLaunchConfig_t* get() const { return &config_; }

private:
    cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
        attributes_[config_.numAttrs].id = id;
        return attributes_[config_.numAttrs++].val;
    }

    cudaLaunchAttribute attributes_[2]{};
    cudaLaunchConfig_t config_;
};

/// `params` points to the kernel's Params. A `shared_bytes` of 0 is the handle's.
inline void launch(const KernelHandle& kernel, const Device& device, dim3 blocks, const void* params,
                   hipStream_t stream, dim3 cluster = 1, int shared_bytes = 0) {
    void* arguments[] = {const_cast<void*>(params)};
    LaunchConfig config(kernel, device, blocks, cluster, stream);
    if (shared_bytes > 0) config.use_shared_bytes(shared_bytes);
    check(cudaLaunchKernelExC(config.get(), kernel.entry(), arguments), "launching a kernel");
}

}  // namespace ck::detail::gpu
