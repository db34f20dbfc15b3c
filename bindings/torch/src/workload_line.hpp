#pragma once

#include "ck/instances.hpp"

namespace ck::pytorch {

/// The ckProfiler command for a problem that a planner made. Its winner in a tuning file then serves that problem.
std::string workload_line(const Problem& problem);

}  // namespace ck::pytorch
