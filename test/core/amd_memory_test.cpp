#include "runtime/amd_memory.hpp"

#include <gtest/gtest.h>

namespace ck::detail {
namespace {

TEST(AmdMemory, TheReportedClockGivesTheDataSheetsBandwidth) {
    EXPECT_NEAR(amd_bytes_per_second("gfx90a", 1.6e9, 4096, false), 1.6e12, 0.05e12);  // MI210
    EXPECT_NEAR(amd_bytes_per_second("gfx942", 1.3e9, 8192, false), 5.3e12, 0.05e12);  // MI300X
    EXPECT_NEAR(amd_bytes_per_second("gfx942", 1.3e9, 8192, true), 5.3e12, 0.05e12);   // MI300A
    EXPECT_NEAR(amd_bytes_per_second("gfx950", 2e9, 8192, false), 8e12, 0.2e12);       // MI355X
    EXPECT_NEAR(amd_bytes_per_second("gfx1100", 1.249e9, 384, false), 960e9, 5e9);     // RX 7900 XTX
    EXPECT_NEAR(amd_bytes_per_second("gfx1151", 1e9, 256, true), 256e9, 5e9);          // Ryzen AI Max
}

}  // namespace
}  // namespace ck::detail
