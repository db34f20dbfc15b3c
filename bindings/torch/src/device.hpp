// The device of the library's back end, as PyTorch knows it. ROCm builds of PyTorch call theirs CUDA too.
#pragma once

#include <ATen/Context.h>

#include "ck/instances.hpp"

#if !CK_BACKEND_CPU
#define USE_CUDA
#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#endif
#if CK_BACKEND_CUDA
#include <cuda_runtime_api.h>
#endif

namespace ck::pytorch {

inline constexpr c10::DeviceType device_type = CK_BACKEND_CPU ? c10::kCPU : c10::kCUDA;
inline constexpr c10::DispatchKey device_key = CK_BACKEND_CPU ? c10::DispatchKey::CPU : c10::DispatchKey::CUDA;

inline hipStream_t current_stream([[maybe_unused]] c10::Device device) {
    void* stream = nullptr;
#if !CK_BACKEND_CPU
    TORCH_CHECK(aoti_torch_get_current_cuda_stream(device.index(), &stream) == 0, "PyTorch has no stream for ", device);
#endif
    return static_cast<hipStream_t>(stream);
}

inline bool is_capturing([[maybe_unused]] hipStream_t stream) {
#if CK_BACKEND_CUDA
    cudaStreamCaptureStatus status{};
    return cudaStreamIsCapturing(stream, &status) != cudaSuccess || status != cudaStreamCaptureStatusNone;
#elif CK_BACKEND_HIP
    hipStreamCaptureStatus status{};
    return hipStreamIsCapturing(stream, &status) != hipSuccess || status != hipStreamCaptureStatusNone;
#else
    return false;
#endif
}

inline bool allows_tf32(at::Float32Op op) {
    return CK_BACKEND_CUDA &&
           at::globalContext().float32Precision(at::Float32Backend::CUDA, op) == at::Float32Precision::TF32;
}

}  // namespace ck::pytorch
