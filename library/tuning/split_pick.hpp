#pragma once

#include "ck/instances/plan.hpp"

namespace ck::detail {

/// The pick if it splits K as `split` asks, and otherwise the best plan that does. It is remembered as the pick is.
Plan pick_with_split(const Problem& problem, const Knobs& split);

}  // namespace ck::detail
