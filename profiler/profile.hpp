#pragma once

#include "options.hpp"
#include "result.hpp"
#include "task.hpp"

namespace ck::profiler {

/// Checks and times every selected instance that accepts the task, and the peer if asked.
Result profile(const Task& task, const Options& options);

}  // namespace ck::profiler
