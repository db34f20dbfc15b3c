// The HIP runtime subset, forwarded to the CUDA runtime.
#include <cuda_runtime_api.h>
#include <hip/hip_runtime.h>

namespace {
hipError_t hip(cudaError_t status) { return static_cast<hipError_t>(status); }

constexpr bool same(int ours, int theirs) { return ours == theirs; }
static_assert(same(hipErrorInvalidValue, cudaErrorInvalidValue) &&
              same(hipErrorOutOfMemory, cudaErrorMemoryAllocation) &&
              same(hipErrorInsufficientDriver, cudaErrorInsufficientDriver) &&
              same(hipErrorNoDevice, cudaErrorNoDevice) && same(hipErrorInvalidDevice, cudaErrorInvalidDevice) &&
              same(hipErrorUnknown, cudaErrorUnknown));
static_assert(same(hipMemcpyHostToHost, cudaMemcpyHostToHost) && same(hipMemcpyHostToDevice, cudaMemcpyHostToDevice) &&
              same(hipMemcpyDeviceToHost, cudaMemcpyDeviceToHost) &&
              same(hipMemcpyDeviceToDevice, cudaMemcpyDeviceToDevice) && same(hipMemcpyDefault, cudaMemcpyDefault));
static_assert(same(hipStreamCaptureModeGlobal, cudaStreamCaptureModeGlobal) &&
              same(hipStreamCaptureModeThreadLocal, cudaStreamCaptureModeThreadLocal) &&
              same(hipStreamCaptureModeRelaxed, cudaStreamCaptureModeRelaxed) &&
              hipStreamNonBlocking == cudaStreamNonBlocking);
}  // namespace

const char* hipGetErrorString(hipError_t status) { return cudaGetErrorString(static_cast<cudaError_t>(status)); }
hipError_t hipGetLastError() { return hip(cudaGetLastError()); }

hipError_t hipGetDeviceCount(int* count) { return hip(cudaGetDeviceCount(count)); }
hipError_t hipGetDevice(int* ordinal) { return hip(cudaGetDevice(ordinal)); }
hipError_t hipSetDevice(int ordinal) { return hip(cudaSetDevice(ordinal)); }
hipError_t hipDeviceSynchronize() { return hip(cudaDeviceSynchronize()); }

hipError_t hipMalloc(void** memory, size_t bytes) { return hip(cudaMalloc(memory, bytes)); }
hipError_t hipFree(void* memory) { return hip(cudaFree(memory)); }
hipError_t hipMallocAsync(void** memory, size_t bytes, hipStream_t stream) {
    return hip(cudaMallocAsync(memory, bytes, stream));
}
hipError_t hipFreeAsync(void* memory, hipStream_t stream) { return hip(cudaFreeAsync(memory, stream)); }
hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    return hip(cudaMemGetInfo(free_bytes, total_bytes));
}
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
    return hip(cudaMemcpy(to, from, bytes, static_cast<cudaMemcpyKind>(kind)));
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
    return hip(cudaMemcpyAsync(to, from, bytes, static_cast<cudaMemcpyKind>(kind), stream));
}
hipError_t hipMemset(void* memory, int value, size_t bytes) { return hip(cudaMemset(memory, value, bytes)); }
hipError_t hipMemsetAsync(void* memory, int value, size_t bytes, hipStream_t stream) {
    return hip(cudaMemsetAsync(memory, value, bytes, stream));
}

hipError_t hipStreamCreate(hipStream_t* stream) { return hip(cudaStreamCreate(stream)); }
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
    return hip(cudaStreamCreateWithFlags(stream, flags));
}
hipError_t hipStreamDestroy(hipStream_t stream) { return hip(cudaStreamDestroy(stream)); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return hip(cudaStreamSynchronize(stream)); }

hipError_t hipEventCreate(hipEvent_t* event) { return hip(cudaEventCreate(event)); }
hipError_t hipEventDestroy(hipEvent_t event) { return hip(cudaEventDestroy(event)); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return hip(cudaEventRecord(event, stream)); }
hipError_t hipEventSynchronize(hipEvent_t event) { return hip(cudaEventSynchronize(event)); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
    return hip(cudaEventElapsedTime(milliseconds, start, stop));
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    return hip(cudaStreamBeginCapture(stream, static_cast<cudaStreamCaptureMode>(mode)));
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
    return hip(cudaStreamEndCapture(stream, graph));
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) {
    return hip(cudaGraphInstantiateWithFlags(executable, graph, flags));
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    return hip(cudaGraphLaunch(executable, stream));
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) { return hip(cudaGraphExecDestroy(executable)); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return hip(cudaGraphDestroy(graph)); }
