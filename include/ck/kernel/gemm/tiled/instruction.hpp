// The matrix instructions, each with the way it spreads its operands and sums over the lanes of a wave.
//
// An instruction adds an m x n block. A lane holds `depth` consecutive values of K from each of its `a_lines` rows of A
// and `b_lines` columns of B, and the lanes form `k_groups` groups that hold different values of K. The hardware's own
// numbering of K within the instruction does not matter, because it is the same for A and B.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/gemm/tiled/config.hpp"

namespace ck::detail::tiled {

template <Unit, DataType>
struct Instruction;

/// The type in which `unit` multiplies these two. Where it lacks theirs, that is one which holds both exactly.
constexpr DataType instruction_type(Unit unit, DataType a, DataType b) {
    using enum DataType;
    if (a == tf32) return unit == Unit::mma ? tf32 : f32;
    if (unit == Unit::fma) return a == f64 ? f64 : f32;
    if (size_of(a) > 1 || size_of(b) > 1) return size_of(a) >= size_of(b) ? a : b;
    const bool has_ocp = unit == Unit::wmma12 || unit == Unit::mfma32x64 || unit == Unit::mfma16x128;
    const bool has_fnuz = unit == Unit::mfma32x16 || unit == Unit::mfma16x32;
    const bool is_native = a == i8 || (a == f8_ocp || a == bf8_ocp ? has_ocp : has_fnuz);
    return a == b && is_native ? a : f16;
}

/// Each thread has a 4 x 4 square. Lanes 2i and 2i + 1 read the same rows, and lanes i and i + 2 the same columns,
/// which lets NVIDIA's shared memory serve a wave's 16-byte reads in two cycles and not four.
template <DataType Type>
struct Instruction<Unit::fma, Type> {
    using Element = element_t<Type>;
    using Sums = Element[16];
    static constexpr int wave = 32, m = 32, n = 16, a_lines = 4, b_lines = 4, line_step = 1, k_groups = 1, depth = 1;
    static constexpr bool is_available = true;
    static constexpr int products_per_cycle = Type == DataType::f64 ? 32 : 128;

    static CK_DEVICE int a_line(int lane) { return lane / 2 % 8 * 4; }
    static CK_DEVICE int b_line(int lane) { return (lane / 16 * 2 + lane % 2) * 4; }
    static CK_DEVICE int k_group(int) { return 0; }
    static CK_DEVICE int row(int lane, int sum) { return a_line(lane) + sum / 4; }
    static CK_DEVICE int column(int lane, int sum) { return b_line(lane) + sum % 4; }

    static CK_DEVICE void multiply(Sums& sums, const Pack<Element, 1> (&a)[4], const Pack<Element, 1> (&b)[4]) {
        CK_UNROLL
        for (int turn = 0; turn < 16; ++turn) {
            // Down one column and up the next, so that each product reuses an operand and spares a register bank.
            const int j = turn / 4, i = j % 2 == 0 ? turn % 4 : 3 - turn % 4;
            sums[4 * i + j] += a[i][0] * b[j][0];
        }
    }
};

#ifndef __HIP__

template <DataType Type>
struct Instruction<Unit::mma, Type> {
    using Element = element_t<Type>;
    using Sums = sum_t<Type>[4];
    static constexpr int wave = 32, m = 16, n = 8, a_lines = 2, b_lines = 1, line_step = 8, k_groups = 4;
    static constexpr int depth = 8 / sizeof(Element);
    static constexpr bool is_available = true;
    static constexpr int products_per_cycle = Type == DataType::f64 ? 128 : 2560 / sizeof(Element);

    static CK_DEVICE int a_line(int lane) { return lane / 4; }
    static CK_DEVICE int b_line(int lane) { return lane / 4; }
    static CK_DEVICE int k_group(int lane) { return lane % 4; }
    static CK_DEVICE int row(int lane, int sum) { return lane / 4 + sum / 2 * 8; }
    static CK_DEVICE int column(int lane, int sum) { return lane % 4 * 2 + sum % 2; }

    static CK_DEVICE void multiply(Sums& sums, const Pack<Element, depth> (&a)[2], const Pack<Element, depth> (&b)[1]) {
        if constexpr (Type == DataType::f64) {
            gpu::mma_sync_f64(sums, {a[0][0], a[1][0]}, b[0][0]);
        } else {
            gpu::mma_sync<Type>(sums, {word(a[0], 0), word(a[1], 0), word(a[0], 1), word(a[1], 1)},
                                {word(b[0], 0), word(b[0], 1)});
        }
    }

    static CK_DEVICE std::uint32_t word(const Pack<Element, depth>& pack, int index) {
        if constexpr (Type == DataType::tf32) {
            return gpu::round_to_tf32(pack[index]);
        } else {
            return pack.words[index];
        }
    }
};

#endif

}  // namespace ck::detail::tiled

#ifndef __CUDACC__
#include "ck/kernel/gemm/tiled/instruction_amd.hpp"
#endif
