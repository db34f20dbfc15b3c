#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "describe_device.hpp"

namespace ck::detail {
namespace {

std::string processor_name() {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
    }
    return "CPU";
}

std::vector<std::string> instruction_sets() {
    std::vector<std::string> targets;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (avx512 && __builtin_cpu_supports("avx512bf16")) targets.emplace_back("avx512bf16");
    if (avx512 && __builtin_cpu_supports("avx512vnni")) targets.emplace_back("avx512vnni");
    if (avx512) targets.emplace_back("avx512");
    if (avx2) targets.emplace_back("avx2");
#endif
    targets.emplace_back("portable");
    return targets;
}

// The kernel's figure is the cache that a core can use. On AMD, sysconf adds up every chiplet of the package.
std::size_t last_level_cache_bytes() {
    std::size_t largest_kibibytes = 1024;
    for (int index = 0;; ++index) {
        std::ifstream file("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/size");
        std::size_t kibibytes = 0;
        if (!(file >> kibibytes)) return largest_kibibytes * 1024;
        largest_kibibytes = std::max(largest_kibibytes, kibibytes);
    }
}

}  // namespace

Device describe_device(int ordinal) {
    return {.ordinal = ordinal,
            .name = processor_name(),
            .targets = instruction_sets(),
            .compute_units = omp_get_max_threads(),
            // Nominal figures: there is no portable query, and they only scale estimates.
            .clock_hz = 3e9,
            .memory_bytes_per_second = 50e9,
            .cache_bytes = last_level_cache_bytes()};
}

}  // namespace ck::detail
