// MFMA and WMMA. Include instruction.hpp, not this.
#pragma once

namespace ck::detail::tiled {

template <class T, int Count>
struct RegisterVector {
    typedef T type __attribute__((vector_size(sizeof(T) * Count)));
};

/// The form in which the builtins take their operands.
template <class T, int Count>
using Registers = typename RegisterVector<T, Count>::type;

#ifdef __HIP__
using Bfloat = __bf16;
#else
using Bfloat = short;  // GCC 12 lacks the type, and the emulator needs only the bits
#endif

/// In all of AMD's instructions a lane holds one row of A, one column of B, and sums of one column.
template <DataType Type, int Wave, int Side, int Groups, int Depth>
struct SquareInstruction {
    using Element = element_t<Type>;
    using Operand = Pack<Element, Depth>;
    using Sums = Registers<sum_t<Type>, Side * Side / Wave>;
    static constexpr int wave = Wave, m = Side, n = Side, a_lines = 1, b_lines = 1, line_step = 0;
    static constexpr int k_groups = Groups, depth = Depth;

    static CK_DEVICE int a_line(int lane) { return lane % Side; }
    static CK_DEVICE int b_line(int lane) { return lane % Side; }
    static CK_DEVICE int k_group(int lane) { return lane / Side % Groups; }
    static CK_DEVICE int column(int lane, int) { return lane % Side; }
};

template <DataType Type, int Side, int Depth>
struct Mfma : SquareInstruction<Type, 64, Side, 64 / Side, Depth> {
    static constexpr int products_per_cycle = size_of(Type) >= 4 ? 128 : 256 * Depth;

    static CK_DEVICE int row(int lane, int sum) {
        if constexpr (Type == DataType::f64) return sum * 4 + lane / 16;
        return sum / 4 * 8 + lane / Side * 4 + sum % 4;
    }
};

template <DataType Type, int Side>
struct CdnaMfma : Mfma<Type, Side, size_of(Type) >= 4 ? 1 : 4> {
    static constexpr bool is_available =
        gpu::compiling_for<gpu::Architecture::cdna2> ||
        (gpu::compiling_for<gpu::Architecture::cdna3, gpu::Architecture::cdna4> && size_of(Type) > 1);
};

template <DataType Type, int Side>
struct Cdna3Mfma : Mfma<Type, Side, 8> {
    static_assert(size_of(Type) == 1, "unit: mfma32x16 and mfma16x32 take only 8-bit types");
    static constexpr bool is_available = gpu::compiling_for<gpu::Architecture::cdna3>;
};

template <DataType Type, int Side>
struct Cdna4Mfma : Mfma<Type, Side,
                        Type == DataType::i8 ? 16
                        : size_of(Type) == 1 ? 32
                                             : 8> {
    static constexpr bool is_available = gpu::compiling_for<gpu::Architecture::cdna4>;
    static constexpr int products_per_cycle = 4096 / size_of(Type);
};

/// Both halves of the wave hold the same operands.
template <DataType Type>
struct Rdna3Wmma : SquareInstruction<Type, 32, 16, 1, 16> {
    static constexpr bool is_available = gpu::compiling_for<gpu::Architecture::rdna3>;
    static constexpr int products_per_cycle = 512;
    static CK_DEVICE int row(int lane, int sum) { return sum * 2 + lane / 16; }
};

template <DataType Type>
struct Rdna4Wmma : SquareInstruction<Type, 32, 16, 2, 8> {
    static constexpr bool is_available = gpu::compiling_for<gpu::Architecture::rdna4>;
    static constexpr int products_per_cycle = 2048 / size_of(Type);
    static CK_DEVICE int row(int lane, int sum) { return lane / 16 * 8 + sum; }
};

/// The exponent of 1 in gfx950's scales.
inline constexpr int scale_of_one = 127;

// `multiply` is a template so that a builtin is looked at only by the compiler pass that has it.
#define CK_INSTRUCTION(unit, type, Base, Bits, call)                                                           \
    template <>                                                                                                \
    struct Instruction<Unit::unit, DataType::type> : CK_UNWRAP Base {                                          \
        template <class Vector>                                                                                \
        static CK_DEVICE void multiply(Vector& sums, const Operand (&a_pack)[1], const Operand (&b_pack)[1]) { \
            const auto a = bit_cast<CK_UNWRAP Bits>(a_pack[0]), b = bit_cast<CK_UNWRAP Bits>(b_pack[0]);       \
            sums = __builtin_amdgcn_##call;                                                                    \
        }                                                                                                      \
    };
#define CK_UNWRAP(...) __VA_ARGS__
// NOLINTBEGIN(bugprone-macro-parentheses): Base names a template.
#define CK_MFMA(unit, type, Base, side, Bits, name) \
    CK_INSTRUCTION(unit, type, (Base<DataType::type, side>), Bits, mfma_##name(a, b, sums, 0, 0, 0))
#define CK_SCALED_MFMA(unit, type, side, name, format)                                 \
    CK_INSTRUCTION(unit, type, (Cdna4Mfma<DataType::type, side>), (Registers<int, 8>), \
                   mfma_scale_##name##_f8f6f4(a, b, sums, format, format, 0, scale_of_one, 0, scale_of_one))
#define CK_WMMA(unit, type, Base, Bits, call) CK_INSTRUCTION(unit, type, (Base<DataType::type>), Bits, wmma_##call)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CK_MFMA(mfma32, f16,  CdnaMfma, 32, (Registers<_Float16, 4>), f32_32x32x8f16)
CK_MFMA(mfma32, bf16, CdnaMfma, 32, (Registers<short, 4>),    f32_32x32x8bf16_1k)
CK_MFMA(mfma32, f32,  CdnaMfma, 32, (float),                  f32_32x32x2f32)
CK_MFMA(mfma32, i8,   CdnaMfma, 32, (int),                    i32_32x32x8i8)
CK_MFMA(mfma16, f16,  CdnaMfma, 16, (Registers<_Float16, 4>), f32_16x16x16f16)
CK_MFMA(mfma16, bf16, CdnaMfma, 16, (Registers<short, 4>),    f32_16x16x16bf16_1k)
CK_MFMA(mfma16, f32,  CdnaMfma, 16, (float),                  f32_16x16x4f32)
CK_MFMA(mfma16, f64,  CdnaMfma, 16, (double),                 f64_16x16x4f64)
CK_MFMA(mfma16, i8,   CdnaMfma, 16, (int),                    i32_16x16x16i8)

CK_MFMA(mfma32x16, i8,       Cdna3Mfma, 32, (long), i32_32x32x16_i8)
CK_MFMA(mfma32x16, f8_fnuz,  Cdna3Mfma, 32, (long), f32_32x32x16_fp8_fp8)
CK_MFMA(mfma32x16, bf8_fnuz, Cdna3Mfma, 32, (long), f32_32x32x16_bf8_bf8)
CK_MFMA(mfma16x32, i8,       Cdna3Mfma, 16, (long), i32_16x16x32_i8)
CK_MFMA(mfma16x32, f8_fnuz,  Cdna3Mfma, 16, (long), f32_16x16x32_fp8_fp8)
CK_MFMA(mfma16x32, bf8_fnuz, Cdna3Mfma, 16, (long), f32_16x16x32_bf8_bf8)

CK_MFMA(mfma32wide, f16,  Cdna4Mfma, 32, (Registers<_Float16, 8>), f32_32x32x16_f16)
CK_MFMA(mfma32wide, bf16, Cdna4Mfma, 32, (Registers<Bfloat, 8>),   f32_32x32x16_bf16)
CK_MFMA(mfma32wide, i8,   Cdna4Mfma, 32, (Registers<int, 4>),      i32_32x32x32_i8)
CK_MFMA(mfma16wide, f16,  Cdna4Mfma, 16, (Registers<_Float16, 8>), f32_16x16x32_f16)
CK_MFMA(mfma16wide, bf16, Cdna4Mfma, 16, (Registers<Bfloat, 8>),   f32_16x16x32_bf16)
CK_MFMA(mfma16wide, i8,   Cdna4Mfma, 16, (Registers<int, 4>),      i32_16x16x64_i8)

CK_SCALED_MFMA(mfma32x64,  f8_ocp,  32, f32_32x32x64,  0)
CK_SCALED_MFMA(mfma32x64,  bf8_ocp, 32, f32_32x32x64,  1)
CK_SCALED_MFMA(mfma16x128, f8_ocp,  16, f32_16x16x128, 0)
CK_SCALED_MFMA(mfma16x128, bf8_ocp, 16, f32_16x16x128, 1)

// For i8, `true` marks an operand as signed and `false` lets the sum wrap.
CK_WMMA(wmma11, f16,  Rdna3Wmma, (Registers<_Float16, 16>), f32_16x16x16_f16_w32(a, b, sums))
CK_WMMA(wmma11, bf16, Rdna3Wmma, (Registers<short, 16>),    f32_16x16x16_bf16_w32(a, b, sums))
CK_WMMA(wmma11, i8,   Rdna3Wmma, (Registers<int, 4>),       i32_16x16x16_iu8_w32(true, a, true, b, sums, false))

CK_WMMA(wmma12, f16,     Rdna4Wmma, (Registers<_Float16, 8>), f32_16x16x16_f16_w32_gfx12(a, b, sums))
CK_WMMA(wmma12, bf16,    Rdna4Wmma, (Registers<short, 8>),    f32_16x16x16_bf16_w32_gfx12(a, b, sums))
CK_WMMA(wmma12, i8,      Rdna4Wmma, (Registers<int, 2>),      i32_16x16x16_iu8_w32_gfx12(true, a, true, b, sums, false))
CK_WMMA(wmma12, f8_ocp,  Rdna4Wmma, (Registers<int, 2>),      f32_16x16x16_fp8_fp8_w32_gfx12(a, b, sums))
CK_WMMA(wmma12, bf8_ocp, Rdna4Wmma, (Registers<int, 2>),      f32_16x16x16_bf8_bf8_w32_gfx12(a, b, sums))
// clang-format on

#undef CK_WMMA
#undef CK_SCALED_MFMA
#undef CK_MFMA
#undef CK_UNWRAP
#undef CK_INSTRUCTION

}  // namespace ck::detail::tiled
