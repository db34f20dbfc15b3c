// wgmma with its A operand in registers.
#pragma once

#include "ck/kernel/arch/hopper/wgmma.hpp"

namespace ck::detail::hopper {

/// Like Wgmma<N>, for 16-bit types. a[i] holds columns 8 (i / 2) + 2 (l % 4) and the next, of row
/// 16w + l / 4 + 8 (i % 2). They must stay as they are until the instruction has been waited for.
template <int N>
struct WgmmaFromRegisters;

// The numbers are those of the operands that follow the sums.
// clang-format off
#define CK_FOUR(c, i) c(d[i]), c(d[i + 1]), c(d[i + 2]), c(d[i + 3])
#define CK_WGMMA(N, a0, a1, a2, a3, b_number, add_number, head_number, transposes_number)                           \
    template <>                                                                                                    \
    struct WgmmaFromRegisters<N> {                                                                                 \
        template <class Text, bool BKMajor = true>                                                                 \
        static CK_DEVICE void issue(float (&d)[N / 2], const std::uint32_t* a, std::uint64_t b, bool add) {        \
            asm volatile("{ .reg .pred add; setp.ne.b32 add, %" #add_number ", 0; %" #head_number " {" CK_NAMES_##N \
                         "}, {%" #a0 ", %" #a1 ", %" #a2 ", %" #a3 "}, %" #b_number ", add, 1, 1, %"               \
                         #transposes_number "; }"                                                                  \
                         : CK_SUMS_##N("+f")                                                                       \
                         : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(int{add}),                      \
                           "C"(Text::Head::text), "n"(int{!BKMajor}));                                             \
        }                                                                                                          \
    };
CK_WGMMA(8, 4, 5, 6, 7, 8, 9, 10, 11)
CK_WGMMA(16, 8, 9, 10, 11, 12, 13, 14, 15)
CK_WGMMA(32, 16, 17, 18, 19, 20, 21, 22, 23)
CK_WGMMA(48, 24, 25, 26, 27, 28, 29, 30, 31)
CK_WGMMA(64, 32, 33, 34, 35, 36, 37, 38, 39)
CK_WGMMA(96, 48, 49, 50, 51, 52, 53, 54, 55)
CK_WGMMA(128, 64, 65, 66, 67, 68, 69, 70, 71)
CK_WGMMA(160, 80, 81, 82, 83, 84, 85, 86, 87)
CK_WGMMA(192, 96, 97, 98, 99, 100, 101, 102, 103)
CK_WGMMA(256, 128, 129, 130, 131, 132, 133, 134, 135)
#undef CK_WGMMA
#undef CK_FOUR
// clang-format on

/// Keeps the compiler from computing an operand after the fence that should follow it.
template <int Steps, int Count>
CK_DEVICE void pin_operands(std::uint32_t (&words)[Steps][Count]) {
    CK_UNROLL
    for (int i = 0; i < Steps * Count; ++i) asm volatile("" : "+r"(words[i / Count][i % Count])::"memory");
}

}  // namespace ck::detail::hopper
