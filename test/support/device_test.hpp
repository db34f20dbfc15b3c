#pragma once

#include <gtest/gtest.h>

#include "ck/instances.hpp"

namespace ck::test {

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
