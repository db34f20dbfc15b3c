#pragma once

#include <array>

#include "ck/utility/number.hpp"

namespace ck {

template <index_t... Values>
struct Sequence {
    static constexpr index_t Size() { return sizeof...(Values); }
    static constexpr index_t At(index_t place) { return std::array<index_t, sizeof...(Values)>{Values...}[place]; }
};

}  // namespace ck
