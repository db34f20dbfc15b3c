#include "ck/instances/device.hpp"

#include <map>

#include "ck/instances/detail/text.hpp"
#include "core/process_locks.hpp"
#include "describe_device.hpp"

#if CK_BACKEND_CPU
#include <omp.h>
#endif

namespace ck {
namespace {

void require_a_device() {
    int count = 0;
    const hipError_t status = hipGetDeviceCount(&count);
    if (status != hipSuccess || count == 0) {
        throw Error(ErrorCode::no_device,
                    detail::text("no usable GPU: this is a " CK_BACKEND_NAME " build, and its runtime reports '",
                                 hipGetErrorString(status == hipSuccess ? hipErrorNoDevice : status),
                                 "'. Check the driver, or use the cpu build"));
    }
}

/// A device's ordinal, and for a CPU the threads that the host now allows.
using DeviceKey = std::pair<int, int>;

DeviceKey current_key() {
#if CK_BACKEND_CPU
    return {0, omp_get_max_threads()};
#else
    int ordinal = 0;
    throw_on_failure(hipGetDevice(&ordinal), "finding the current device");
    return {ordinal, 0};
#endif
}

}  // namespace

const Device& current_device() {
    thread_local const std::pair<const DeviceKey, Device>* last = nullptr;
    if (last == nullptr) require_a_device();
    const DeviceKey key = current_key();
    if (last == nullptr || last->first != key) {
        const std::lock_guard lock(detail::process_locks().devices);
        static auto* const known = new std::map<DeviceKey, Device>;
        const auto found = known->find(key);
        last = &*(found != known->end() ? found : known->emplace(key, detail::describe_device(key.first)).first);
    }
    return last->second;
}

void throw_on_failure(hipError_t status, std::string_view action) {
    if (status == hipSuccess) return;
    // The exception reports it. Left in place, the caller's next hipGetLastError would report it again.
    static_cast<void>(hipGetLastError());
    const ErrorCode code = status == hipErrorOutOfMemory ? ErrorCode::out_of_memory
                           : status == hipErrorNoDevice || status == hipErrorInsufficientDriver ? ErrorCode::no_device
                                                                                                : ErrorCode::runtime;
    throw Error(code, detail::text(action, " failed: ", hipGetErrorString(status)));
}

}  // namespace ck
