#pragma once

#include <string_view>

namespace ck::detail {

/// HIP reports the memory controller's clock, and each kind of memory makes its own number of transfers in one cycle.
inline double amd_bytes_per_second(std::string_view target, double clock_hz, int bus_bits, bool is_integrated) {
    constexpr int hbm2 = 2, hbm3 = 4, gddr6 = 16, ddr5 = 2, lpddr5 = 8;
    const int transfers = target == "gfx90a"           ? hbm2
                          : target.starts_with("gfx9") ? hbm3
                          : !is_integrated             ? gddr6
                          : clock_hz > 1.5e9           ? ddr5
                                                       : lpddr5;
    return transfers * clock_hz * bus_bits / 8;
}

}  // namespace ck::detail
