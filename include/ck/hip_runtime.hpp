#pragma once

#include <hip/hip_runtime.h>

// For a host compiler ROCm defines this as nothing, which breaks any later <chrono> or <format> from GCC 13 on.
#if defined(__HIP_PLATFORM_AMD__) && !defined(__HIP__)
#undef __noinline__
#endif
