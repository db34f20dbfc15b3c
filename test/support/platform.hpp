// Where the instance tests run. They are linked once with the build's own device, and once with emulated GPUs.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "ck/instances.hpp"
#include "selftest/selftest.hpp"

namespace ck::test {

using profiler::Candidate;

/// Every instance under test. Needs no device.
std::vector<Instance> instances_under_test();

/// Those of them that can run here.
const std::vector<Candidate>& candidates();

/// Emulation is thousands of times slower than hardware, so tests keep their sizes small for it.
bool is_emulated();

inline bool has_device() {
    int count = 0;
    return hipGetDeviceCount(&count) == hipSuccess && count > 0;
}

/// For tests that need a device. Without one they are reported as skipped.
class DeviceTest : public testing::Test {
protected:
    void SetUp() override {
        if (!has_device()) GTEST_SKIP() << "no " CK_BACKEND_NAME " device";
    }
};

}  // namespace ck::test
