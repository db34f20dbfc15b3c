// Results in the form that Composable Kernel's scripts parse. The spacing is exact.
#pragma once

#include "core/result.hpp"
#include "core/task.hpp"

namespace ck::profiler {

struct UpstreamSummary {
    /// The summary line as a format: {measurement} is the winner's time, rates and name, and {split} its slices of K.
    /// {name}, {time}, {rate} and {bandwidth} are its parts. {blocks} are those of stream-K, and {strategy} is 1 if it
    /// has any.
    std::string format;
    std::string_view split_label{};   // if each instance's line has its slices
    std::string_view before_count{};  // of the instances
    bool needs_timing = false;
    int time_width = 10;
    bool has_flop = true;
    std::optional<double> bytes{};  // if they are counted otherwise than in the result
};

void print_upstream(const Task& task, const Result& result, const UpstreamSummary& summary);

}  // namespace ck::profiler
