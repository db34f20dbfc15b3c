#pragma once

#include "core/operator_info.hpp"

namespace ck::detail::contraction {

extern const Composite composite;

}  // namespace ck::detail::contraction
