#include "ck/instances/device_buffer.hpp"

#include "ck/instances/detail/text.hpp"
#include "ck/instances/device.hpp"

namespace ck {

DeviceBuffer::DeviceBuffer(std::size_t bytes) : bytes_(bytes) {
    if (bytes == 0) return;
    void* memory = nullptr;
    throw_on_failure(hipMalloc(&memory, bytes), detail::text("allocating ", bytes, " bytes"));
    memory_.reset(memory);
}

void DeviceBuffer::Free::operator()(void* memory) const { static_cast<void>(hipFree(memory)); }

}  // namespace ck
