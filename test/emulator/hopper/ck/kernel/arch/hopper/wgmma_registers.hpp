// Stands in for the header of this name and for wgmma.hpp, as far as attention uses them.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

inline constexpr int wgmma_rows = 64;

template <int N, DataType Type, bool AKMajor, bool BKMajor>
struct WgmmaText {
    static_assert(AKMajor && size_of(Type) == 2);
    static constexpr DataType type = Type;
    static constexpr bool b_is_k_major = BKMajor;
};

template <int N>
struct Wgmma {
    template <class Text>
    static void issue(float (&d)[N / 2], std::uint64_t a, std::uint64_t b, bool add) {
        model::start_product({Text::type, N, d, nullptr, a, b, Text::b_is_k_major, add});
    }
};

template <int N>
struct WgmmaFromRegisters {
    template <class Text, bool BKMajor = true>
    static void issue(float (&d)[N / 2], const std::uint32_t* a, std::uint64_t b, bool add) {
        model::start_product({Text::type, N, d, a, 0, b, BKMajor, add});
    }
};

inline void wgmma_fence() {}
inline void wgmma_commit() { model::close_product_group(); }

template <int PendingGroups>
void wgmma_wait() {
    model::wait_for_products(PendingGroups);
}

template <class Registers>
void pin(Registers&) {}
template <class Registers>
void pin_operands(Registers&) {}

}  // namespace ck::detail::hopper
