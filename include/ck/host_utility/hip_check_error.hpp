#pragma once

#include "ck/ck.hpp"
#include "ck/instances/device.hpp"

namespace ck {

/// Throws a std::runtime_error unless `status` is hipSuccess.
inline void hip_check_error(hipError_t status) { throw_on_failure(status, "a call of the HIP runtime"); }

}  // namespace ck

// Older programs know it without the namespace.
using ck::hip_check_error;
