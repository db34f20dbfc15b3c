#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ck/config.hpp"
#include "ck/hip_runtime.hpp"

namespace ck {

/// What the library needs to know to choose and size a kernel.
struct Device {
    int ordinal = 0;
    std::string name{};
    std::vector<std::string> targets{};  // the code it can run, most specific first: sm_90a, gfx942, avx2, ...
    int compute_units = 1;               // multiprocessors of a GPU, OpenMP threads of a CPU
    double clock_hz = 0;
    double memory_bytes_per_second = 0;
    std::size_t cache_bytes = 0;          // the last level
    std::size_t shared_memory_bytes = 0;  // the most that one block can ask for
};

/// The calling thread's current device, which for a CPU has the present number of OpenMP threads. It stays valid for
/// the life of the process. Throws ErrorCode::no_device if there is none.
CK_API const Device& current_device();

/// Throws an Error, which says what was being done, unless `status` is hipSuccess.
CK_API void throw_on_failure(hipError_t status, std::string_view action);

}  // namespace ck
