// The part of the HIP runtime API that the library and its clients use, for builds without ROCm.
// libck_instances.so implements it: over the CUDA runtime, or on the CPU, where all work is done when a call returns.
#pragma once

#include <stddef.h>

#include "ck/config.hpp"

#if !defined(__CUDACC__) && !defined(__host__)
#define __host__
#define __device__
#endif

// CUDA's handle types, so that streams and events pass freely between the two APIs.
typedef struct CUstream_st* hipStream_t;
typedef struct CUevent_st* hipEvent_t;

// The values are CUDA's too. Codes that have no name here pass through.
typedef enum hipError_t {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorOutOfMemory = 2,
    hipErrorInsufficientDriver = 35,
    hipErrorNoDevice = 100,
    hipErrorInvalidDevice = 101,
    hipErrorUnknown = 999
} hipError_t;

typedef enum hipMemcpyKind {
    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemcpyDefault = 4
} hipMemcpyKind;

#define hipStreamDefault 0U
#define hipStreamNonBlocking 1U

#ifdef __cplusplus
#define CK_HIP_DEFAULT_STREAM = nullptr
extern "C" {
#else
#define CK_HIP_DEFAULT_STREAM
#endif

CK_API const char* hipGetErrorString(hipError_t status);
CK_API hipError_t hipGetLastError(void);

CK_API hipError_t hipGetDeviceCount(int* count);
CK_API hipError_t hipGetDevice(int* ordinal);
CK_API hipError_t hipSetDevice(int ordinal);
CK_API hipError_t hipDeviceSynchronize(void);

CK_API hipError_t hipMalloc(void** memory, size_t bytes);
CK_API hipError_t hipFree(void* memory);
CK_API hipError_t hipMallocAsync(void** memory, size_t bytes, hipStream_t stream);
CK_API hipError_t hipFreeAsync(void* memory, hipStream_t stream);
CK_API hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes);
CK_API hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind);
CK_API hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                                 hipStream_t stream CK_HIP_DEFAULT_STREAM);
CK_API hipError_t hipMemset(void* memory, int value, size_t bytes);
CK_API hipError_t hipMemsetAsync(void* memory, int value, size_t bytes, hipStream_t stream CK_HIP_DEFAULT_STREAM);

CK_API hipError_t hipStreamCreate(hipStream_t* stream);
CK_API hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
CK_API hipError_t hipStreamDestroy(hipStream_t stream);
CK_API hipError_t hipStreamSynchronize(hipStream_t stream);

CK_API hipError_t hipEventCreate(hipEvent_t* event);
CK_API hipError_t hipEventDestroy(hipEvent_t event);
CK_API hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream CK_HIP_DEFAULT_STREAM);
CK_API hipError_t hipEventSynchronize(hipEvent_t event);
CK_API hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);

#if CK_BACKEND_CUDA
typedef struct CUgraph_st* hipGraph_t;
typedef struct CUgraphExec_st* hipGraphExec_t;

typedef enum hipStreamCaptureMode {
    hipStreamCaptureModeGlobal = 0,
    hipStreamCaptureModeThreadLocal = 1,
    hipStreamCaptureModeRelaxed = 2
} hipStreamCaptureMode;

CK_API hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
CK_API hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
CK_API hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags);
CK_API hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream);
CK_API hipError_t hipGraphExecDestroy(hipGraphExec_t executable);
CK_API hipError_t hipGraphDestroy(hipGraph_t graph);
#endif

#ifdef __cplusplus
}

template <class T>
hipError_t hipMalloc(T** memory, size_t bytes) {
    return hipMalloc(reinterpret_cast<void**>(memory), bytes);
}
#endif

#undef CK_HIP_DEFAULT_STREAM
