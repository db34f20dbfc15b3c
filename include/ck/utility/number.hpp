#pragma once

#include <cstdint>
#include <type_traits>

namespace ck {

using index_t = std::int32_t;
using long_index_t = std::int64_t;

template <index_t Value>
using Number = std::integral_constant<index_t, Value>;

}  // namespace ck
