#pragma once

#include "ck/hip_runtime.hpp"

namespace ck::detail {

/// Enqueues a kernel like a framework's smallest: it is launched in the ordinary way, and updates 1,024 floats.
void launch_separator(hipStream_t stream);

}  // namespace ck::detail
