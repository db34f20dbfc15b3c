#pragma once

#include "ops/linear/layer.hpp"

namespace ck::detail::cpu {

linear::Steps linear_steps();

}  // namespace ck::detail::cpu
