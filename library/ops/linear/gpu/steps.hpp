#pragma once

#include "ops/linear/layer.hpp"

namespace ck::detail::linear {

Steps gpu_steps();

}  // namespace ck::detail::linear
