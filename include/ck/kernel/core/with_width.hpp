// Turns a choice that is made at run time, alike in all threads, into a constant.
#pragma once

#include <type_traits>

#include "ck/kernel/core/common.hpp"

namespace ck::detail {

/// Calls act(`bytes` as an integral_constant). It is a power of two from `Least` to `Most`.
template <int Least, int Most = 16, class Act>
CK_DEVICE void with_width(int bytes, Act act) {
    if constexpr (Least < Most) {
        if (bytes < Most) return with_width<Least, Most / 2>(bytes, act);
    }
    act(std::integral_constant<int, Most>{});
}

template <class Act>
CK_DEVICE void with_flag(bool flag, Act act) {
    if (flag) return act(std::true_type{});
    act(std::false_type{});
}

}  // namespace ck::detail
