// The warpgroup matrix instruction, for every width.
#pragma once

#include "ck/instances/data_type.hpp"
#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

inline constexpr int wgmma_rows = 64;
inline constexpr int wgmma_depth_bytes = 32;

/// Instruction text, put together at compile time and spliced in through the "C" constraint.
struct InstructionText {
    char letters[80]{};
    int length = 0;

    constexpr InstructionText& operator<<(const char* text) {
        while (*text != '\0') letters[length++] = *text++;
        return *this;
    }
    constexpr InstructionText& operator<<(int number) {
        if (number >= 10) *this << number / 10;
        letters[length++] = static_cast<char>('0' + number % 10);
        return *this;
    }
};

template <InstructionText Text, class = std::make_integer_sequence<int, Text.length>>
struct Spliced;

template <InstructionText Text, int... Index>
struct Spliced<Text, std::integer_sequence<int, Index...>> {
    static constexpr char text[] = {Text.letters[Index]..., '\0'};
};

constexpr const char* wgmma_type_name(DataType type) {
    switch (type) {
        case DataType::f16: return "f16";
        case DataType::bf16: return "bf16";
        case DataType::tf32: return "tf32";
        case DataType::f8_ocp: return "e4m3";
        case DataType::bf8_ocp: return "e5m2";
        case DataType::i8: return "s8";
        default: return "unsupported";
    }
}

/// What follows the operands: the signs of floats, and for 16-bit types whether each operand is transposed.
constexpr InstructionText wgmma_tail(DataType type, bool a_k_major, bool b_k_major) {
    InstructionText text;
    text << (type == DataType::i8 ? " " : ", 1, 1");
    if (size_of(type) == 2) text << ", " << int{!a_k_major} << ", " << int{!b_k_major};
    return text;
}

/// The parts of the instruction before and after its operands.
template <int N, DataType Type, bool AKMajor, bool BKMajor>
struct WgmmaText {
    using Head =
        Spliced<InstructionText{} << "wgmma.mma_async.sync.aligned.m64n" << N << "k"
                                  << wgmma_depth_bytes / size_of(Type) << (Type == DataType::i8 ? ".s32." : ".f32.")
                                  << wgmma_type_name(Type) << "." << wgmma_type_name(Type)>;
    using Tail = Spliced<wgmma_tail(Type, AKMajor, BKMajor)>;
};

/// Wgmma<N>::issue<Text>(d, a, b, add) starts d = a * b + (add ? d : 0) on 64 x N sums, of which a thread holds N / 2.
/// In warp w, lane l, d[i] is row 16w + l / 4 + 8 (i / 2 % 2) and column 8 (i / 4) + 2 (l % 4) + i % 2.
template <int N>
struct Wgmma;

// Operand lists cannot be built by templates, so each width extends the macros of the one before. The five numbers
// are those of the operands that follow the sums.
// clang-format off
#define CK_FOUR(c, i) c(d[i]), c(d[i + 1]), c(d[i + 2]), c(d[i + 3])
#define CK_ISSUE(Sum, c, N, a_number, b_number, add_number, head_number, tail_number)                   \
    template <class Text>                                                                              \
    static CK_DEVICE void issue(Sum (&d)[N / 2], std::uint64_t a, std::uint64_t b, bool add) {         \
        asm volatile("{ .reg .pred add; setp.ne.b32 add, %" #add_number ", 0; %" #head_number          \
                     " {" CK_NAMES_##N "}, %" #a_number ", %" #b_number ", add %" #tail_number "; }"   \
                     : CK_SUMS_##N(c)                                                                  \
                     : "l"(a), "l"(b), "r"(int{add}), "C"(Text::Head::text), "C"(Text::Tail::text));   \
    }
#define CK_WGMMA(N, ...)                               \
    template <>                                        \
    struct Wgmma<N> {                                  \
        CK_ISSUE(float, "+f", N, __VA_ARGS__)          \
        CK_ISSUE(std::int32_t, "+r", N, __VA_ARGS__)   \
    };

#define CK_NAMES_8 "%0,%1,%2,%3"
#define CK_SUMS_8(c) CK_FOUR(c, 0)
CK_WGMMA(8, 4, 5, 6, 7, 8)
#define CK_NAMES_16 CK_NAMES_8 ",%4,%5,%6,%7"
#define CK_SUMS_16(c) CK_SUMS_8(c), CK_FOUR(c, 4)
CK_WGMMA(16, 8, 9, 10, 11, 12)
#define CK_NAMES_32 CK_NAMES_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define CK_SUMS_32(c) CK_SUMS_16(c), CK_FOUR(c, 8), CK_FOUR(c, 12)
CK_WGMMA(32, 16, 17, 18, 19, 20)
#define CK_NAMES_48 CK_NAMES_32 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define CK_SUMS_48(c) CK_SUMS_32(c), CK_FOUR(c, 16), CK_FOUR(c, 20)
CK_WGMMA(48, 24, 25, 26, 27, 28)
#define CK_NAMES_64 CK_NAMES_48 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define CK_SUMS_64(c) CK_SUMS_48(c), CK_FOUR(c, 24), CK_FOUR(c, 28)
CK_WGMMA(64, 32, 33, 34, 35, 36)
#define CK_NAMES_80 CK_NAMES_64 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define CK_SUMS_80(c) CK_SUMS_64(c), CK_FOUR(c, 32), CK_FOUR(c, 36)
CK_WGMMA(80, 40, 41, 42, 43, 44)
#define CK_NAMES_96 CK_NAMES_80 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define CK_SUMS_96(c) CK_SUMS_80(c), CK_FOUR(c, 40), CK_FOUR(c, 44)
CK_WGMMA(96, 48, 49, 50, 51, 52)
#define CK_NAMES_112 CK_NAMES_96 ",%48,%49,%50,%51,%52,%53,%54,%55"
#define CK_SUMS_112(c) CK_SUMS_96(c), CK_FOUR(c, 48), CK_FOUR(c, 52)
CK_WGMMA(112, 56, 57, 58, 59, 60)
#define CK_NAMES_128 CK_NAMES_112 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define CK_SUMS_128(c) CK_SUMS_112(c), CK_FOUR(c, 56), CK_FOUR(c, 60)
CK_WGMMA(128, 64, 65, 66, 67, 68)
#define CK_NAMES_144 CK_NAMES_128 ",%64,%65,%66,%67,%68,%69,%70,%71"
#define CK_SUMS_144(c) CK_SUMS_128(c), CK_FOUR(c, 64), CK_FOUR(c, 68)
CK_WGMMA(144, 72, 73, 74, 75, 76)
#define CK_NAMES_160 CK_NAMES_144 ",%72,%73,%74,%75,%76,%77,%78,%79"
#define CK_SUMS_160(c) CK_SUMS_144(c), CK_FOUR(c, 72), CK_FOUR(c, 76)
CK_WGMMA(160, 80, 81, 82, 83, 84)
#define CK_NAMES_176 CK_NAMES_160 ",%80,%81,%82,%83,%84,%85,%86,%87"
#define CK_SUMS_176(c) CK_SUMS_160(c), CK_FOUR(c, 80), CK_FOUR(c, 84)
CK_WGMMA(176, 88, 89, 90, 91, 92)
#define CK_NAMES_192 CK_NAMES_176 ",%88,%89,%90,%91,%92,%93,%94,%95"
#define CK_SUMS_192(c) CK_SUMS_176(c), CK_FOUR(c, 88), CK_FOUR(c, 92)
CK_WGMMA(192, 96, 97, 98, 99, 100)
#define CK_NAMES_208 CK_NAMES_192 ",%96,%97,%98,%99,%100,%101,%102,%103"
#define CK_SUMS_208(c) CK_SUMS_192(c), CK_FOUR(c, 96), CK_FOUR(c, 100)
CK_WGMMA(208, 104, 105, 106, 107, 108)
#define CK_NAMES_224 CK_NAMES_208 ",%104,%105,%106,%107,%108,%109,%110,%111"
#define CK_SUMS_224(c) CK_SUMS_208(c), CK_FOUR(c, 104), CK_FOUR(c, 108)
CK_WGMMA(224, 112, 113, 114, 115, 116)
#define CK_NAMES_240 CK_NAMES_224 ",%112,%113,%114,%115,%116,%117,%118,%119"
#define CK_SUMS_240(c) CK_SUMS_224(c), CK_FOUR(c, 112), CK_FOUR(c, 116)
CK_WGMMA(240, 120, 121, 122, 123, 124)
#define CK_NAMES_256 CK_NAMES_240 ",%120,%121,%122,%123,%124,%125,%126,%127"
#define CK_SUMS_256(c) CK_SUMS_240(c), CK_FOUR(c, 120), CK_FOUR(c, 124)
CK_WGMMA(256, 128, 129, 130, 131, 132)
#undef CK_WGMMA
#undef CK_ISSUE
#undef CK_FOUR
// clang-format on

/// Orders earlier register accesses before the wgmmas that follow.
CK_DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
CK_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int PendingGroups>
CK_DEVICE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PendingGroups) : "memory");
}

/// Keeps the compiler from moving uses of the sums above the wait that completes them.
template <class Sum, int Steps, int Count>
CK_DEVICE void pin(Sum (&sums)[Steps][Count]) {
    CK_UNROLL
    for (int i = 0; i < Steps * Count; ++i) {
        if constexpr (std::is_integral_v<Sum>) {
            asm volatile("" : "+r"(sums[i / Count][i % Count])::"memory");
        } else {
            asm volatile("" : "+f"(sums[i / Count][i % Count])::"memory");
        }
    }
}

}  // namespace ck::detail::hopper
