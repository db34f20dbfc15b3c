#include <algorithm>

#include "amd_memory.hpp"
#include "describe_device.hpp"

namespace ck::detail {

Device describe_device(int ordinal) {
    hipDeviceProp_t properties{};
    throw_on_failure(hipGetDeviceProperties(&properties, ordinal), "reading the device's properties");
    const std::string_view architecture = properties.gcnArchName;  // such as gfx942:sramecc+:xnack-
    const std::string target(architecture.substr(0, architecture.find(':')));
    // HIP does not report the Infinity Cache behind L2. This is the largest that has shipped.
    constexpr std::size_t infinity_cache_bytes = std::size_t{256} << 20;
    return {.ordinal = ordinal,
            .name = properties.name,
            .targets = {target},
            .compute_units = properties.multiProcessorCount,
            .clock_hz = properties.clockRate * 1e3,
            .memory_bytes_per_second = amd_bytes_per_second(target, properties.memoryClockRate * 1e3,
                                                            properties.memoryBusWidth, properties.integrated != 0),
            .cache_bytes = std::max(static_cast<std::size_t>(properties.l2CacheSize), infinity_cache_bytes),
            .shared_memory_bytes = properties.sharedMemPerBlock};
}

}  // namespace ck::detail
