#pragma once

#include "report/saved_run.hpp"

namespace ck::profiler {

/// Returns the number of regressions: problems that worked before, and are now slower, broken or missing.
int print_comparison(const SavedRun& before, const SavedRun& after, double tolerance_percent);

}  // namespace ck::profiler
