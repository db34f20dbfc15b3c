// Where the instance tests run. They are linked once with the build's own device, and once with emulated GPUs.
#pragma once

#include <vector>

#include "core/selftest.hpp"
#include "support/device_test.hpp"

namespace ck::test {

using profiler::Candidate;

/// Every instance under test. Needs no device.
std::vector<Instance> instances_under_test();

/// Those of them that can run here.
const std::vector<Candidate>& candidates();

/// Emulation is thousands of times slower than hardware, so tests keep their sizes small for it.
bool is_emulated();

}  // namespace ck::test
