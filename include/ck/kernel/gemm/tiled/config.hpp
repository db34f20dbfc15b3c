// The tuning parameters of the tiled kernel.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail::tiled {

/// What multiplies.
enum class Unit : std::uint8_t {
    fma,         // plain multiply-add, on every GPU
    mma,         // mma.sync 16 x 8, on sm_80 and later
    mfma32,      // 32 x 32 on CDNA; i8 on gfx90a alone
    mfma16,      // 16 x 16, likewise
    mfma32x16,   // 32 x 32 x 16 of i8 and FNUZ fp8, on gfx942
    mfma16x32,   // 16 x 16 x 32, likewise
    mfma32wide,  // 32 x 32 with 16 bytes of f16, bf16 or i8 in a lane, on gfx950
    mfma16wide,  // 16 x 16, likewise
    mfma32x64,   // 32 x 32 x 64 of OCP fp8, on gfx950
    mfma16x128,  // 16 x 16 x 128, likewise
    wmma11,      // 16 x 16 x 16 on RDNA 3
    wmma12,      // the same on RDNA 4
};

constexpr bool is_mfma(Unit unit) { return unit >= Unit::mfma32 && unit <= Unit::mfma16x128; }

enum class Pipeline : std::uint8_t { v1, interwave, v2, v4, weight_only };

enum class Bypass : std::uint8_t { lds, bypass_a, bypass_b };

/// Elements in one access to global memory.
struct VectorWidths {
    int a, b, out;
};

struct Config {
    Unit unit;
    Tile tile;
    /// The waves of a block, along M and N.
    Extent waves;
    VectorWidths vectors;
    Pipeline pipeline;
    /// Tiles that are fetched ahead.
    int prefetch = 1;
    Bypass route = Bypass::lds;
    /// The most bytes of K that a lane reads from LDS at once. Fewer need fewer registers.
    int read = 16;
    /// Bits of the offsets within a tile. The tile's own address always has 64.
    int offsets = 32;
    /// Blocks that must fit in a compute unit's registers.
    int blocks = 1;
};

}  // namespace ck::detail::tiled
