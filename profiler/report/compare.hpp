#pragma once

#include "report/saved_run.hpp"

namespace ck::profiler {

/// Returns the number of problems that worked before, and are now slower, broken, missing or not measured.
int print_comparison(const SavedRun& before, const SavedRun& after, double tolerance_percent);

}  // namespace ck::profiler
