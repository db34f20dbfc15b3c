#include "report/upstream.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "ck/instances/registry.hpp"

namespace ck::profiler {
namespace {

std::string_view short_name(const std::string& id) { return find_instance(id).value().name(); }

// Without timing, the time is 0 and the rates are inf.
struct Measurement {
    double milliseconds, teraflops, gigabytes;
    bool has_flop;
    std::string_view name;

    Measurement(const Result& result, const UpstreamSummary& summary, const std::optional<double>& seconds,
                const std::string& id)
        : milliseconds(seconds.value_or(0) * 1e3),
          teraflops(seconds ? result.flop / 1e12 / *seconds : INFINITY),
          gigabytes(seconds ? summary.bytes.value_or(result.bytes) / 1e9 / *seconds : INFINITY),
          has_flop(summary.has_flop),
          name(short_name(id)) {}

    std::string text(int time_width) const {
        return fmt::format("{:>{}g} ms, {}{:g} GB/s, {}", milliseconds, time_width,
                           has_flop ? fmt::format("{:g} TFlops, ", teraflops) : "", gigabytes, name);
    }
};

int slices(const std::optional<Knobs>& knobs) { return knobs ? knobs->split_k.value_or(1) : 1; }

void describe(const TensorSpec& tensor) {
    fmt::print("{}: dim {}, lengths {{{}}}, strides {{{}}}\n", tensor.name, tensor.lengths.size(),
               fmt::join(tensor.lengths, ", "), fmt::join(tensor.strides, ", "));
}

}  // namespace

void print_upstream(const Task& task, const Result& result, const UpstreamSummary& summary) {
    for (const TensorSpec& input : task.inputs()) describe(input);
    for (const TensorSpec& output : task.outputs()) describe(output);
    fmt::print("{}found {} instances\n", summary.before_count, result.instances.size());
    for (const InstanceResult& entry : result.instances) {
        if (!entry.refusal.empty()) {
            fmt::print("{} does not support this problem\n", short_name(entry.id));
        } else if (!entry.fault.empty()) {
            fmt::print("{} is WRONG: {}\n", short_name(entry.id), entry.fault);
        } else {
            fmt::print(
                "Perf: {}{}\n", Measurement(result, summary, entry.seconds, entry.id).text(summary.time_width),
                summary.split_label.empty() ? "" : fmt::format(", {} {}", summary.split_label, slices(entry.knobs)));
        }
    }
    if (!result.best || (summary.needs_timing && !result.best->seconds)) return;
    const Measurement best(result, summary, result.best->seconds, result.best->name);
    const int blocks = result.best->knobs.value_or(Knobs{}).stream_k_blocks.value_or(0);
    fmt::print(fmt::runtime(summary.format + "\n"), fmt::arg("measurement", best.text(1)), fmt::arg("name", best.name),
               fmt::arg("time", best.milliseconds), fmt::arg("rate", best.teraflops),
               fmt::arg("bandwidth", best.gigabytes), fmt::arg("split", slices(result.best->knobs)),
               fmt::arg("blocks", blocks), fmt::arg("strategy", blocks == 0 ? 0 : 1));
}

}  // namespace ck::profiler
