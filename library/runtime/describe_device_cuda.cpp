#include <cuda_runtime_api.h>

#include "ck/instances/detail/text.hpp"
#include "describe_device.hpp"

namespace ck::detail {
namespace {

void check(cudaError_t status) { throw_on_failure(static_cast<hipError_t>(status), "reading the device's properties"); }

double kilohertz_attribute(cudaDeviceAttr attribute, int ordinal) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, ordinal));
    return value * 1e3;
}

// Machine code runs on later minor versions of its generation; code with an 'a' only on its own. PTX runs on
// all later GPUs.
std::vector<std::string> runnable_targets(int major, int minor) {
    std::vector<std::string> targets;
    if (major >= 9) targets.push_back(text("sm_", major, minor, "a"));
    for (int earlier = minor; earlier >= 0; --earlier) targets.push_back(text("sm_", major, earlier));
    if (10 * major + minor >= CK_PTX_VERSION) targets.push_back(text("compute_", CK_PTX_VERSION));
    return targets;
}

}  // namespace

Device describe_device(int ordinal) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal));
    const double transfers_per_second = 2 * kilohertz_attribute(cudaDevAttrMemoryClockRate, ordinal);
    return {.ordinal = ordinal,
            .name = properties.name,
            .targets = runnable_targets(properties.major, properties.minor),
            .compute_units = properties.multiProcessorCount,
            .clock_hz = kilohertz_attribute(cudaDevAttrClockRate, ordinal),
            .memory_bytes_per_second = transfers_per_second * properties.memoryBusWidth / 8,
            .cache_bytes = static_cast<std::size_t>(properties.l2CacheSize),
            .shared_memory_bytes = properties.sharedMemPerBlockOptin};
}

}  // namespace ck::detail
