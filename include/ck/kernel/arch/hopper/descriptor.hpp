// How wgmma is told of an operand in shared memory.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

/// Describes 128-byte swizzled rows from `offset` bytes into a tile on. An operand whose rows go along K needs no
/// `slab_bytes`.
CK_DEVICE std::uint64_t describe(SharedAddress tile, int offset, int slab_bytes = 16) {
    constexpr std::uint64_t swizzle_128 = std::uint64_t{1} << 62, eight_rows = 8 * 128 / 16;
    // In a cluster, the upper bits of a shared address hold the block's rank.
    const std::uint32_t low = ((tile & 0x3ffff) >> 4) + (slab_bytes / 16 << 16);
    return swizzle_128 | eight_rows << 32 | (low + offset / 16);
}

}  // namespace ck::detail::hopper
