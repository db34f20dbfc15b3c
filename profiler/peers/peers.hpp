// Vendor libraries to compare with. Each is a module that is loaded on demand: ckProfiler starts quickly, and runs
// where they are not installed.
#pragma once

#include <vector>

#include "core/contender.hpp"

namespace ck::profiler {

/// `sample` gives the epilogue's parameters, and pointers for a library that wants them while it plans.
std::vector<Contender> vendor_peers(const Problem& problem, const Arguments& sample);

/// A module defines one of these or both. It adds nothing if its library cannot compute the problem.
extern "C" CK_API void ck_add_gemm_peers(const Problem& problem, const Arguments& sample,
                                         std::vector<Contender>& peers);
extern "C" CK_API void ck_add_conv_peers(const Problem& problem, const Arguments& sample,
                                         std::vector<Contender>& peers);

}  // namespace ck::profiler
