// What TMA can reach.
#pragma once

#include <cstdint>

namespace ck::detail::hopper {

inline constexpr int tma_alignment = 16;

/// Coordinates are 32-bit, and the last tile may reach past the edge.
inline constexpr std::int64_t max_tma_side = (std::int64_t{1} << 31) - 4096;

constexpr bool tma_can_step(std::int64_t stride, int element_bytes) {
    return stride <= ((std::int64_t{1} << 40) - tma_alignment) / element_bytes;
}

}  // namespace ck::detail::hopper
