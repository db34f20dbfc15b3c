// The vector primitives of each instruction set, each in its own namespace. each_instruction_set.inl adds kernels.
//
// Only the code between CK_BEGIN_TARGET and CK_END_TARGET may use wider instructions. A flag such as -mavx512f would
// also widen shared inline functions, and the linker might keep that copy for everyone.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "ck/kernel/core/element.hpp"

#define CK_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define CK_BEGIN_TARGET(features) \
    CK_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define CK_END_TARGET CK_PRAGMA(clang attribute pop)
#else
#define CK_BEGIN_TARGET(features) CK_PRAGMA(GCC push_options) CK_PRAGMA(GCC target(features))
#define CK_END_TARGET CK_PRAGMA(GCC pop_options)
#endif

#define CK_AVX2 "avx2,fma,f16c"
#define CK_AVX512 "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl"
#define CK_AVX512_BF16 "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512bf16"
#define CK_AVX512_VNNI "avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni"

namespace ck::detail::cpu {

enum class Isa {
    portable,
    avx2,
    avx512,
    avx512bf16,  // multiplies pairs of bf16 without widening them
    avx512vnni,  // multiplies fours of int8 likewise
};

inline constexpr int cache_line_bytes = 64;

template <class T, int Bytes>
struct VectorOf {
    typedef T type __attribute__((vector_size(Bytes)));
};

template <class T, int Bytes>
using Vector = typename VectorOf<T, Bytes>::type;

}  // namespace ck::detail::cpu

namespace ck::detail::cpu::portable {

inline constexpr int vector_bytes = 16;

template <class V>
inline V multiply_add(V a, V b, V sum) {
    return a * b + sum;
}

inline Vector<float, 16> widen_f16(Vector<std::uint16_t, 8> bits) {
    return Vector<float, 16>{widen(F16{bits[0]}), widen(F16{bits[1]}), widen(F16{bits[2]}), widen(F16{bits[3]})};
}

inline Vector<std::uint16_t, 8> narrow_f16(Vector<float, 16> values) {
    Vector<std::uint16_t, 8> bits{};
    for (int i = 0; i < 4; ++i) bits[i] = narrow<DataType::f16>(values[i]).bits;
    return bits;
}

/// Integers of 8 or 16 bits, each in a word.
template <class Integer>
inline Vector<std::int32_t, 16> load_extended(const Integer* from) {
    Vector<Integer, 4 * sizeof(Integer)> values;
    std::memcpy(&values, from, sizeof(values));
    return __builtin_convertvector(values, Vector<std::int32_t, 16>);
}

/// Of words that are all under 2^16.
inline Vector<std::uint16_t, 8> low_halves(Vector<std::uint32_t, 16> words) {
    return __builtin_convertvector(words, Vector<std::uint16_t, 8>);
}

/// Copies an aligned line, if it can without reading the old one. Other threads see it after finish_streams.
inline void stream_line(void* to, const void* from) { std::memcpy(to, from, cache_line_bytes); }
inline void finish_streams() {}

#include "ck/kernel/arch/cpu/vectors.inl"

}  // namespace ck::detail::cpu::portable

#ifdef __x86_64__

CK_BEGIN_TARGET(CK_AVX2)
namespace ck::detail::cpu::avx2 {

inline constexpr int vector_bytes = 32;

inline __m256 multiply_add(__m256 a, __m256 b, __m256 sum) { return _mm256_fmadd_ps(a, b, sum); }
inline __m256d multiply_add(__m256d a, __m256d b, __m256d sum) { return _mm256_fmadd_pd(a, b, sum); }
inline Vector<std::int32_t, 32> multiply_add(Vector<std::int32_t, 32> a, Vector<std::int32_t, 32> b,
                                             Vector<std::int32_t, 32> sum) {
    return a * b + sum;
}
inline __m256 widen_f16(Vector<std::uint16_t, 16> bits) { return _mm256_cvtph_ps(reinterpret_cast<__m128i>(bits)); }
inline Vector<std::uint16_t, 16> narrow_f16(__m256 values) {
    return reinterpret_cast<Vector<std::uint16_t, 16>>(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

// GCC 12 would do these a half at a time.
template <class Integer>
inline Vector<std::int32_t, 32> load_extended(const Integer* from) {
    const __m128i values =
        sizeof(Integer) == 2 ? _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(from)) : _mm_loadu_si64(from);
    return reinterpret_cast<Vector<std::int32_t, 32>>(sizeof(Integer) == 2        ? _mm256_cvtepu16_epi32(values)
                                                      : std::is_signed_v<Integer> ? _mm256_cvtepi8_epi32(values)
                                                                                  : _mm256_cvtepu8_epi32(values));
}
inline Vector<std::uint16_t, 16> low_halves(Vector<std::uint32_t, 32> words) {
    const auto bits = reinterpret_cast<__m256i>(words);
    return reinterpret_cast<Vector<std::uint16_t, 16>>(
        _mm_packus_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1)));
}

inline void stream_line(void* to, const void* from) {
    for (int half = 0; half < 2; ++half)
        _mm256_stream_si256(static_cast<__m256i*>(to) + half,
                            _mm256_loadu_si256(static_cast<const __m256i_u*>(from) + half));
}
inline void finish_streams() { _mm_sfence(); }

#include "ck/kernel/arch/cpu/vectors.inl"

}  // namespace ck::detail::cpu::avx2
CK_END_TARGET

CK_BEGIN_TARGET(CK_AVX512)
namespace ck::detail::cpu::avx512_primitives {

inline constexpr int vector_bytes = 64;

inline __m512 multiply_add(__m512 a, __m512 b, __m512 sum) { return _mm512_fmadd_ps(a, b, sum); }
inline __m512d multiply_add(__m512d a, __m512d b, __m512d sum) { return _mm512_fmadd_pd(a, b, sum); }
// The masked forms, with every lane set, spare GCC 12 a false warning about the plain ones.
inline __m512 widen_f16(Vector<std::uint16_t, 32> bits) {
    return _mm512_maskz_cvtph_ps(0xffff, reinterpret_cast<__m256i>(bits));
}
inline Vector<std::uint16_t, 32> narrow_f16(__m512 values) {
    return reinterpret_cast<Vector<std::uint16_t, 32>>(
        _mm512_maskz_cvtps_ph(0xffff, values, _MM_FROUND_TO_NEAREST_INT));
}

template <class Integer>
inline Vector<std::int32_t, 64> load_extended(const Integer* from) {
    using Words = Vector<std::int32_t, 64>;
    if constexpr (sizeof(Integer) == 2) {
        return reinterpret_cast<Words>(
            _mm512_maskz_cvtepu16_epi32(0xffff, _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(from))));
    } else {
        const __m128i values = _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(from));
        return reinterpret_cast<Words>(std::is_signed_v<Integer> ? _mm512_maskz_cvtepi8_epi32(0xffff, values)
                                                                 : _mm512_maskz_cvtepu8_epi32(0xffff, values));
    }
}
inline Vector<std::uint16_t, 32> low_halves(Vector<std::uint32_t, 64> words) {
    return reinterpret_cast<Vector<std::uint16_t, 32>>(
        _mm512_maskz_cvtepi32_epi16(0xffff, reinterpret_cast<__m512i>(words)));
}

using avx2::finish_streams, avx2::stream_line;

}  // namespace ck::detail::cpu::avx512_primitives

namespace ck::detail::cpu::avx512 {
using namespace avx512_primitives;
#include "ck/kernel/arch/cpu/vectors.inl"
}  // namespace ck::detail::cpu::avx512
CK_END_TARGET

CK_BEGIN_TARGET(CK_AVX512_BF16)
namespace ck::detail::cpu::avx512bf16 {
using namespace avx512_primitives;
using avx512_primitives::multiply_add;

/// Each word of `a` and `b` holds two bf16. The instruction treats subnormal numbers as zero.
inline __m512 multiply_add(Vector<std::uint32_t, 64> a, Vector<std::uint32_t, 64> b, __m512 sum) {
    return _mm512_dpbf16_ps(sum, reinterpret_cast<__m512bh>(a), reinterpret_cast<__m512bh>(b));
}

#include "ck/kernel/arch/cpu/vectors.inl"

}  // namespace ck::detail::cpu::avx512bf16
CK_END_TARGET

CK_BEGIN_TARGET(CK_AVX512_VNNI)
namespace ck::detail::cpu::avx512vnni {
using namespace avx512_primitives;

/// Each word of `a` holds four unsigned bytes, and each word of `b` four signed ones.
inline Vector<std::int32_t, 64> multiply_add(Vector<std::uint32_t, 64> a, Vector<std::uint32_t, 64> b,
                                             Vector<std::int32_t, 64> sum) {
    return reinterpret_cast<Vector<std::int32_t, 64>>(_mm512_dpbusd_epi32(
        reinterpret_cast<__m512i>(sum), reinterpret_cast<__m512i>(a), reinterpret_cast<__m512i>(b)));
}

#include "ck/kernel/arch/cpu/vectors.inl"

}  // namespace ck::detail::cpu::avx512vnni
CK_END_TARGET

#endif
