#include "ck/instances/device.hpp"

#include <mutex>

#include "ck/instances/detail/text.hpp"
#include "describe_device.hpp"

namespace ck {
namespace {

struct LazyDevice {
    std::once_flag described;
    Device device;
};

std::size_t count_devices() {
    int count = 0;
    const hipError_t status = hipGetDeviceCount(&count);
    if (status != hipSuccess || count == 0) {
        throw Error(ErrorCode::no_device,
                    detail::text("no usable GPU: this is a " CK_BACKEND_NAME " build, and its runtime reports '",
                                 hipGetErrorString(status == hipSuccess ? hipErrorNoDevice : status),
                                 "'. Check the driver, or use the cpu build"));
    }
    return count;
}

}  // namespace

const Device& current_device() {
    static std::vector<LazyDevice> devices(count_devices());
    int ordinal = 0;
    throw_on_failure(hipGetDevice(&ordinal), "finding the current device");
    LazyDevice& slot = devices.at(ordinal);
    std::call_once(slot.described, [&] { slot.device = detail::describe_device(ordinal); });
    return slot.device;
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
