#pragma once

#include "options.hpp"
#include "result.hpp"
#include "task.hpp"

namespace ck::profiler {

/// Checks and times every selected instance that accepts the task, and the peer if asked.
Result profile(const Task& task, const Options& options);

/// The instance with this id if there is one, else those whose id contains a match of it as a regular expression.
std::vector<Instance> select_instances(std::vector<Instance> instances, const std::string& pattern);

}  // namespace ck::profiler
