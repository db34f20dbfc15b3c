// The report's list of problems. It is sorted by style rules alone, so it also works where scripts are blocked.
#pragma once

#include "core/result.hpp"

namespace ck::profiler {

/// Result i has the anchor #p<i>.
std::string problem_table(const std::vector<Result>& results);

std::string problem_table_style();

}  // namespace ck::profiler
