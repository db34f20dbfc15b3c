// Results in the form that Composable Kernel's scripts parse. The spacing is exact.
#pragma once

#include "result.hpp"
#include "task.hpp"

namespace ck::profiler {

/// The summary line is `prefix`, then the winner's time, rates and name.
struct UpstreamSummary {
    std::string prefix;
};

void print_upstream(const Task& task, const Result& result, const UpstreamSummary& summary);

}  // namespace ck::profiler
