// The HIP runtime subset on the CPU: device memory is host memory, and every call finishes its work before it returns.
#include <hip/hip_runtime.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <string>
#include <utility>

struct CUstream_st {};
struct CUevent_st {
    std::chrono::steady_clock::time_point recorded;
};

namespace {

constexpr size_t allocation_alignment = 256;
constexpr size_t huge_page_bytes = size_t{2} << 20;

thread_local hipError_t last_error = hipSuccess;

hipError_t fail(hipError_t status) { return last_error = status; }

size_t physical_bytes() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

// Counts the page cache, which the kernel gives up on demand.
size_t available_bytes() {
    std::ifstream meminfo("/proc/meminfo");
    std::string key;
    size_t kibibytes = 0;
    while (meminfo >> key >> kibibytes) {
        if (key == "MemAvailable:") return kibibytes * 1024;
        meminfo.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    return physical_bytes();
}

// A container sees the host's /proc/meminfo, but is killed at its own limit.
size_t container_limit_bytes() {
    std::ifstream file("/sys/fs/cgroup/memory.max");
    size_t limit = 0;
    return file >> limit ? limit : std::numeric_limits<size_t>::max();
}

}  // namespace

const char* hipGetErrorString(hipError_t status) {
    switch (status) {
        case hipSuccess: return "no error";
        case hipErrorInvalidValue: return "invalid argument";
        case hipErrorOutOfMemory: return "out of memory";
        case hipErrorInvalidDevice: return "invalid device ordinal";
        default: return "unknown error";
    }
}
hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipGetDeviceCount(int* count) {
    *count = 1;
    return hipSuccess;
}
hipError_t hipGetDevice(int* ordinal) {
    *ordinal = 0;
    return hipSuccess;
}
hipError_t hipSetDevice(int ordinal) { return ordinal == 0 ? hipSuccess : fail(hipErrorInvalidDevice); }
hipError_t hipDeviceSynchronize() { return hipSuccess; }

hipError_t hipMalloc(void** memory, size_t bytes) {
    if (memory == nullptr) return fail(hipErrorInvalidValue);
    *memory = nullptr;
    if (bytes == 0) return hipSuccess;
    if (bytes > physical_bytes()) return fail(hipErrorOutOfMemory);
    // Huge pages spare the TLB, and keep packed panels from colliding in the physically indexed caches.
    const bool huge = bytes >= huge_page_bytes;
    if (posix_memalign(memory, huge ? huge_page_bytes : allocation_alignment, bytes) != 0) {
        return fail(hipErrorOutOfMemory);
    }
    if (huge) madvise(*memory, bytes, MADV_HUGEPAGE);
    return hipSuccess;
}
hipError_t hipFree(void* memory) {
    std::free(memory);
    return hipSuccess;
}
hipError_t hipMallocAsync(void** memory, size_t bytes, hipStream_t) { return hipMalloc(memory, bytes); }
hipError_t hipFreeAsync(void* memory, hipStream_t) { return hipFree(memory); }
hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
    *total_bytes = std::min(physical_bytes(), container_limit_bytes());
    *free_bytes = std::min(available_bytes(), *total_bytes);
    return hipSuccess;
}
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind) {
    if (bytes == 0) return hipSuccess;
    if (to == nullptr || from == nullptr) return fail(hipErrorInvalidValue);
    std::memcpy(to, from, bytes);
    return hipSuccess;
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t) {
    return hipMemcpy(to, from, bytes, kind);
}
hipError_t hipMemset(void* memory, int value, size_t bytes) {
    if (bytes == 0) return hipSuccess;
    if (memory == nullptr) return fail(hipErrorInvalidValue);
    std::memset(memory, value, bytes);
    return hipSuccess;
}
hipError_t hipMemsetAsync(void* memory, int value, size_t bytes, hipStream_t) {
    return hipMemset(memory, value, bytes);
}

hipError_t hipStreamCreate(hipStream_t* stream) {
    *stream = new CUstream_st;
    return hipSuccess;
}
hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) { return hipStreamCreate(stream); }
hipError_t hipStreamDestroy(hipStream_t stream) {
    delete stream;
    return hipSuccess;
}
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }

hipError_t hipEventCreate(hipEvent_t* event) {
    *event = new CUevent_st;
    return hipSuccess;
}
hipError_t hipEventDestroy(hipEvent_t event) {
    delete event;
    return hipSuccess;
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t) {
    if (event == nullptr) return fail(hipErrorInvalidValue);
    event->recorded = std::chrono::steady_clock::now();
    return hipSuccess;
}
hipError_t hipEventSynchronize(hipEvent_t) { return hipSuccess; }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
    if (start == nullptr || stop == nullptr) return fail(hipErrorInvalidValue);
    *milliseconds = std::chrono::duration<float, std::milli>(stop->recorded - start->recorded).count();
    return hipSuccess;
}
