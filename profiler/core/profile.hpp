#pragma once

#include "core/options.hpp"
#include "core/result.hpp"
#include "core/task.hpp"

namespace ck::profiler {

/// Checks and times every selected instance that accepts the task, and the peer if asked.
Result profile(const Task& task, const Options& options);

}  // namespace ck::profiler
