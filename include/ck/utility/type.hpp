#pragma once

#include <type_traits>

namespace ck {

using std::is_same;
using std::is_same_v;

}  // namespace ck
