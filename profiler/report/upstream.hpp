// Results in the form that Composable Kernel's scripts parse. The spacing is exact.
#pragma once

#include "result.hpp"
#include "task.hpp"

namespace ck::profiler {

struct UpstreamSummary {
    /// The summary line as a format: {measurement} is the winner's time, rates and name, and {split} its slices of K.
    /// {name}, {time} and {bandwidth} are its parts.
    std::string format;
    bool lists_splits = false;  // on each instance's line
    bool needs_timing = false;
    int time_width = 10;
    bool has_flop = true;
    std::optional<double> bytes{};  // if they are counted otherwise than in the result
};

void print_upstream(const Task& task, const Result& result, const UpstreamSummary& summary);

}  // namespace ck::profiler
