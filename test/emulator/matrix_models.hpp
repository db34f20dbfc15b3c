// The matrix instructions as the hardware documents describe them. They share nothing with the kernels' wrappers.
#pragma once

#include <map>
#include <string_view>

#include "ck/instances/data_type.hpp"

namespace ck::test::emulator {

/// A is indexed (m, k), B (k, n) and D (m, n).
struct Cell {
    int row, column;
    bool operator==(const Cell&) const = default;
};

enum class Family : std::uint8_t { mfma, rdna3, rdna4, mma_sync };

struct MatrixModel {
    Family family;
    DataType type;
    int m, n, k;

    int lanes() const { return family == Family::mfma ? 64 : 32; }
    /// Elements in one lane. RDNA 3 holds A and B twice.
    int a_count() const { return m * k / lanes() * (family == Family::rdna3 ? 2 : 1); }
    int b_count() const { return a_count() * n / m; }
    int d_count() const { return m * n / lanes(); }

    Cell a(int lane, int element) const;
    Cell b(int lane, int element) const;
    Cell d(int lane, int element) const;

    /// Called by every lane with its own registers: d += a * b.
    void multiply(const void* a_registers, const void* b_registers, void* d_registers) const;
};

// clang-format off
#define CK_AMD_BUILTINS(X)                                                 \
    X(mfma_f32_32x32x8f16,                 mfma,  f16,      32, 32, 8)     \
    X(mfma_f32_32x32x8bf16_1k,             mfma,  bf16,     32, 32, 8)     \
    X(mfma_f32_32x32x2f32,                 mfma,  f32,      32, 32, 2)     \
    X(mfma_i32_32x32x8i8,                  mfma,  i8,       32, 32, 8)     \
    X(mfma_f32_16x16x16f16,                mfma,  f16,      16, 16, 16)    \
    X(mfma_f32_16x16x16bf16_1k,            mfma,  bf16,     16, 16, 16)    \
    X(mfma_f32_16x16x4f32,                 mfma,  f32,      16, 16, 4)     \
    X(mfma_f64_16x16x4f64,                 mfma,  f64,      16, 16, 4)     \
    X(mfma_i32_16x16x16i8,                 mfma,  i8,       16, 16, 16)    \
    X(mfma_i32_32x32x16_i8,                mfma,  i8,       32, 32, 16)    \
    X(mfma_f32_32x32x16_fp8_fp8,           mfma,  f8_fnuz,  32, 32, 16)    \
    X(mfma_f32_32x32x16_bf8_bf8,           mfma,  bf8_fnuz, 32, 32, 16)    \
    X(mfma_i32_16x16x32_i8,                mfma,  i8,       16, 16, 32)    \
    X(mfma_f32_16x16x32_fp8_fp8,           mfma,  f8_fnuz,  16, 16, 32)    \
    X(mfma_f32_16x16x32_bf8_bf8,           mfma,  bf8_fnuz, 16, 16, 32)    \
    X(wmma_f32_16x16x16_f16_w32,           rdna3, f16,      16, 16, 16)    \
    X(wmma_f32_16x16x16_bf16_w32,          rdna3, bf16,     16, 16, 16)    \
    X(wmma_i32_16x16x16_iu8_w32,           rdna3, i8,       16, 16, 16)    \
    X(wmma_f32_16x16x16_f16_w32_gfx12,     rdna4, f16,      16, 16, 16)    \
    X(wmma_f32_16x16x16_bf16_w32_gfx12,    rdna4, bf16,     16, 16, 16)    \
    X(wmma_i32_16x16x16_iu8_w32_gfx12,     rdna4, i8,       16, 16, 16)    \
    X(wmma_f32_16x16x16_fp8_fp8_w32_gfx12, rdna4, f8_ocp,   16, 16, 16)    \
    X(wmma_f32_16x16x16_bf8_bf8_w32_gfx12, rdna4, bf8_ocp,  16, 16, 16)

// Those of gfx950 are modelled from AMD's descriptions in words. No lane table has confirmed them.
#define CK_CDNA4_BUILTINS(X)                                               \
    X(mfma_f32_32x32x16_f16,               mfma,  f16,      32, 32, 16)    \
    X(mfma_f32_32x32x16_bf16,              mfma,  bf16,     32, 32, 16)    \
    X(mfma_i32_32x32x32_i8,                mfma,  i8,       32, 32, 32)    \
    X(mfma_f32_16x16x32_f16,               mfma,  f16,      16, 16, 32)    \
    X(mfma_f32_16x16x32_bf16,              mfma,  bf16,     16, 16, 32)    \
    X(mfma_i32_16x16x64_i8,                mfma,  i8,       16, 16, 64)    \
    X(mfma_scale_f32_32x32x64_f8f6f4,      mfma,  f8_ocp,   32, 32, 64)    \
    X(mfma_scale_f32_16x16x128_f8f6f4,     mfma,  f8_ocp,   16, 16, 128)
// clang-format on

/// Those that have lane tables, by the name of the builtin.
const std::map<std::string_view, MatrixModel>& amd_models();

}  // namespace ck::test::emulator
