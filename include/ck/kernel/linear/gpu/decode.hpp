// From a thread's packed codes to pairs of 16-bit weights, in registers.
#pragma once

#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/linear/packed.hpp"

namespace ck::detail::linear {

/// Where in a block a thread's first codes are, and its scales for each 32 columns.
struct CodePlaces {
    int codes, scales[4];

    CK_DEVICE CodePlaces(BlockLayout layout, Fragment fragment, int start = 0) : codes(start + fragment.thread * 16) {
        CK_UNROLL
        for (int i = 0; i < 4; ++i)
            scales[i] = start + layout.scales_at(i * BlockLayout::shortest_group) + fragment.scales_offset();
    }
};

/// The codes and scales that one thread has of half a block.
template <DataType Weights, DataType Type>
class Codes {
    static constexpr BlockLayout fixed{bits_of(Weights), 0};
    static constexpr int vectors = fixed.vectors_per_half(), per_word = fixed.pairs_per_word();

public:
    CK_DEVICE void load(const std::byte* block, const CodePlaces& places, int half) {
        CK_UNROLL
        for (int i = 0; i < vectors; ++i)
            codes_[i] = Vector::load(block + places.codes + (half * vectors + i) * Fragment::vector_pitch);
        CK_UNROLL
        for (int i = 0; i < 2; ++i)
            scales_[i] = Scales::load(block + (half == 0 ? places.scales[i] : places.scales[2 + i]));
    }

    CK_DEVICE std::uint32_t pair(int index) const {
        const int word = index / per_word;
        return weights_of(codes_[word / 4][word % 4] >> index % per_word * bits_of(Weights),
                          scales_[index / 8][index % 2]);
    }

private:
    using Vector = Pack<std::uint32_t, 4>;
    using Scales = Pack<std::uint32_t, 2>;

#ifdef __CUDA_ARCH__
    static constexpr bool is_f16 = Type == DataType::f16;
    static constexpr std::uint32_t both = 0x10001, one = (is_f16 ? 0x3c00 : 0x3f80) * both, minus_zero = 0x8000 * both;

    static CK_DEVICE std::uint32_t multiply_add(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        if constexpr (is_f16) asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
        if constexpr (!is_f16) asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
        return a;
    }

    /// In this form ptxas selects the half in the instruction that uses it.
    template <int Half>
    static CK_DEVICE std::uint32_t twice(std::uint32_t word) {
        if constexpr (Half == 0) asm("{ .reg .b16 a, b; mov.b32 {a, b}, %0; mov.b32 %0, {a, a}; }" : "+r"(word));
        if constexpr (Half == 1) asm("{ .reg .b16 a, b; mov.b32 {a, b}, %0; mov.b32 %0, {b, b}; }" : "+r"(word));
        return word;
    }

    /// (bits & mask) | base. With two constants the compiler would make two instructions of it.
    static CK_DEVICE std::uint32_t inserted(std::uint32_t bits, std::uint32_t mask, std::uint32_t base) {
        asm("lop3.b32 %0, %0, %1, %2, 0xea;" : "+r"(bits) : "r"(mask * both), "r"(base * both));
        return bits;
    }

    /// Every step but the last is exact.
    static CK_DEVICE std::uint32_t weights_of(std::uint32_t codes, std::uint32_t row_scale) {
        std::uint32_t values;
        if constexpr (Weights == DataType::f8_ocp) {
            const std::uint32_t tiny = (codes << 8 & minus_zero) | (codes & 0x7f * both) << (is_f16 ? 7 : 4);
            constexpr std::uint32_t rebias = (is_f16 ? 0x5c00 : 0x7b80) * both;
            values = multiply_add(tiny, rebias, minus_zero);
        } else if constexpr (Weights == DataType::i8 && !is_f16) {
            // The mantissa holds seven bits. The eighth makes 256 of 128.
            constexpr std::uint32_t minus_256 = 0xc380 * both;
            const std::uint32_t low = multiply_add(inserted(codes, 0x7f, 0x4300), one, twice<1>(row_scale));
            values = multiply_add(low, one, multiply_add(inserted(codes, 0x80, 0x4300), one, minus_256));
        } else {
            values = multiply_add(inserted(codes, (1 << bits_of(Weights)) - 1, is_f16 ? 0x6400 : 0x4300), one,
                                  twice<1>(row_scale));
        }
        return multiply_add(values, twice<0>(row_scale), minus_zero);
    }
#else
    static CK_DEVICE std::uint32_t weights_of(std::uint32_t codes, std::uint32_t row_scale) {
        const auto [scale, offset] = bit_cast<RowScale>(row_scale);
        const float shift = widen(Encoded<Type>{offset}) + code_bias(Weights, Type);
        const auto weight = [&](std::uint32_t bits) {
            const auto code = static_cast<std::uint8_t>(bits & ((1 << bits_of(Weights)) - 1));
            const float value = Weights == DataType::f8_ocp ? widen(Encoded<DataType::f8_ocp>{code}) : code + shift;
            return value * widen(Encoded<Type>{scale});
        };
        return narrow_pair<Type>(weight(codes), weight(codes >> 16));
    }
#endif

    Vector codes_[vectors];
    Scales scales_[2];
};

}  // namespace ck::detail::linear
