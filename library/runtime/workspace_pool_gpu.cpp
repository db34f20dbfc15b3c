// The runtime's default pool gives its memory back at every wait, and its settings are the host's. So we have our own.
#include <cstdint>
#include <map>

#include "borrowed_workspace.hpp"
#include "core/process_locks.hpp"

// The two runtimes differ here only in their prefix, and the HIP subset has no pools.
#if CK_BACKEND_CUDA
#include <cuda_runtime_api.h>
#define CK_RUNTIME(name) cuda##name
#else
#define CK_RUNTIME(name) hip##name
#endif

namespace ck::detail {
namespace {

using MemoryPool = CK_RUNTIME(MemPool_t);

MemoryPool make_pool(int ordinal) {
    CK_RUNTIME(MemPoolProps) properties{};
    properties.allocType = CK_RUNTIME(MemAllocationTypePinned);
    properties.location.type = CK_RUNTIME(MemLocationTypeDevice);
    properties.location.id = ordinal;
    // The first call may come during a capture, which would otherwise forbid this.
    auto mode = CK_RUNTIME(StreamCaptureModeRelaxed);
    static_cast<void>(CK_RUNTIME(ThreadExchangeStreamCaptureMode)(&mode));
    MemoryPool pool = nullptr;
    std::uint64_t kept_bytes = UINT64_MAX;
    auto status = CK_RUNTIME(MemPoolCreate)(&pool, &properties);
    if (status == CK_RUNTIME(Success))
        status = CK_RUNTIME(MemPoolSetAttribute)(pool, CK_RUNTIME(MemPoolAttrReleaseThreshold), &kept_bytes);
    static_cast<void>(CK_RUNTIME(ThreadExchangeStreamCaptureMode)(&mode));
    // NOLINTNEXTLINE(readability-redundant-casting): on CUDA it is another type
    throw_on_failure(static_cast<hipError_t>(status), "making a pool for workspaces");
    return pool;
}

MemoryPool pool_of(int ordinal) {
    const std::lock_guard lock(process_locks().workspaces);
    static auto* const pools = new std::map<int, MemoryPool>;
    MemoryPool& pool = (*pools)[ordinal];
    if (pool == nullptr) pool = make_pool(ordinal);
    return pool;
}

}  // namespace

Workspace take_from_pool(std::size_t bytes, hipStream_t stream) {
    void* data = nullptr;
    const auto status = CK_RUNTIME(MallocFromPoolAsync)(&data, bytes, pool_of(current_device().ordinal), stream);
    throw_on_failure(static_cast<hipError_t>(status), "allocating a workspace");
    return {data, bytes};
}

void return_to_pool(Workspace workspace, hipStream_t stream) noexcept {
    static_cast<void>(hipFreeAsync(workspace.data, stream));
}

}  // namespace ck::detail
