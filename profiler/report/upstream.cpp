#include "report/upstream.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace ck::profiler {
namespace {

// Without timing, the time is 0 and the rates are inf.
std::string measurement(const Result& result, const std::optional<double>& seconds, Instance instance, int time_width) {
    const double milliseconds = seconds.value_or(0) * 1e3;
    const auto rate = [&](double amount) { return seconds ? amount / milliseconds : INFINITY; };
    return fmt::format("{:>{}g} ms, {:g} TFlops, {:g} GB/s, {}", milliseconds, time_width, rate(result.flop / 1e9),
                       rate(result.bytes / 1e6), instance.name());
}

int slices(const std::optional<Knobs>& knobs) { return knobs ? knobs->split_k.value_or(1) : 1; }

void describe(const TensorSpec& tensor) {
    fmt::print("{}: dim {}, lengths {{{}}}, strides {{{}}}\n", tensor.name, tensor.lengths.size(),
               fmt::join(tensor.lengths, ", "), fmt::join(tensor.strides, ", "));
}

}  // namespace

void print_upstream(const Task& task, const Result& result, const UpstreamSummary& summary) {
    for (const TensorSpec& input : task.inputs()) describe(input);
    for (const TensorSpec& output : task.outputs()) describe(output);
    fmt::print("found {} instances\n", result.instances.size());
    for (const InstanceResult& entry : result.instances) {
        if (!entry.refusal.empty()) {
            fmt::print("{} does not support this problem\n", entry.instance.name());
        } else if (!entry.fault.empty()) {
            fmt::print("{} is WRONG: {}\n", entry.instance.name(), entry.fault);
        } else {
            fmt::print("Perf: {}{}\n", measurement(result, entry.seconds, entry.instance, summary.time_width),
                       summary.lists_splits ? fmt::format(", KBatch {}", slices(entry.knobs)) : "");
        }
    }
    if (!result.best || (summary.needs_timing && !result.best->seconds)) return;
    for (const InstanceResult& entry : result.instances) {
        if (entry.instance.id() == result.best->name) {
            fmt::print(fmt::runtime(summary.format + "\n"),
                       fmt::arg("measurement", measurement(result, result.best->seconds, entry.instance, 1)),
                       fmt::arg("split", slices(result.best->knobs)));
        }
    }
}

}  // namespace ck::profiler
