#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/json.hpp"
#include "report/spread.hpp"

namespace ck::profiler {
namespace {

constexpr std::size_t rows_shown = 8;

std::string rates(const Result& result, double seconds) {
    return fmt::format("{:>11.2f} {:>9.4g} {:>8.1f}", seconds * 1e6, result.flop / seconds / 1e12,
                       result.bytes / seconds / 1e9);
}

void print_finalist(const Result& result, std::string_view role, const Finalist& finalist) {
    fmt::print("  {:<8}{:30}  {}{}\n", role, finalist.seconds ? rates(result, *finalist.seconds) : "", finalist.name,
               describe_split(finalist.knobs));
}

void print_ranked_rows(const Result& result) {
    const std::vector<const InstanceResult*> ranked = result.ranking();
    if (ranked.empty()) return;
    fmt::print("  {:<8}{:>11} {:>9} {:>8}  {}\n", "rank", "time (us)", "TFLOP/s", "GB/s", "instance");
    for (std::size_t i = 0; i < std::min(ranked.size(), rows_shown); ++i) {
        const InstanceResult* entry = ranked[i];
        fmt::print("  {:<8}{}  {}{}{}\n", i + 1, rates(result, entry->seconds.value()), entry->id,
                   describe_split(entry->knobs), entry->checked ? "  verified" : "");
    }
    if (ranked.size() > rows_shown) fmt::print("  ({} more; --json has them all)\n", ranked.size() - rows_shown);
    fmt::print("  timed afresh, in alternation, {}:\n",
               result.timing == Timing::separated ? "with a small kernel between launches" : "back to back");
}

}  // namespace

std::string describe_split(const std::optional<Knobs>& knobs) {
    if (!knobs || !splits_k(*knobs)) return {};
    const int slices = knobs->split_k.value_or(1);
    return slices > 1 ? fmt::format(" (split-K {})", slices)
                      : fmt::format(" (stream-K {})", knobs->stream_k_blocks.value_or(0));
}

void print_ranking(const Result& result, const Options& options) {
    std::size_t refusing = 0, verified = 0;
    for (const InstanceResult& entry : result.instances) {
        refusing += entry.refusal.empty() ? 0 : 1;
        verified += entry.checked && entry.fault.empty() ? 1 : 0;
    }
    const std::size_t accepting = result.instances.size() - refusing;
    fmt::print("{}\n  {} of {} instances accept it", result.problem, accepting, result.instances.size());
    if (accepting > 0) fmt::print("; {}", options.verify ? fmt::format("{} verified", verified) : "not verified");
    fmt::print("{}\n", refusing > 0 && !options.explain ? " (--explain says why the others refuse)" : "");

    for (const InstanceResult& entry : result.instances) {
        if (options.explain && !entry.refusal.empty()) fmt::print("  {} refuses: {}\n", entry.id, entry.refusal);
        if (!entry.fault.empty()) fmt::print("  {} is WRONG: {}\n", entry.id, entry.fault);
    }
    print_ranked_rows(result);
    if (result.best && result.best->seconds) print_finalist(result, "best", *result.best);
    if (!result.caveat.empty()) fmt::print("  about the best: {}\n", result.caveat);
    if (result.default_pick) print_finalist(result, "default", *result.default_pick);
    if (result.peer) print_finalist(result, "peer", *result.peer);
    if (const auto speed_up = result.speed_up()) fmt::print("  speed-up over the peer: {:.3f}\n", *speed_up);
    if (!result.peer_note.empty()) fmt::print("  no peer: {}\n", result.peer_note);
    fmt::print("\n");
}

void print_overview(std::span<const Result> results) {
    const auto microseconds = [](const std::optional<Finalist>& finalist) {
        return finalist && finalist->seconds ? fmt::format("{:.2f}", *finalist->seconds * 1e6) : "-";
    };
    constexpr std::string_view row = "{:<12}{:>11} {:>11} {:>9} {:>6}  {}\n";
    fmt::print(row, "status", "best (us)", "peer (us)", "speed-up", "count", "problem");
    for (const Result& result : results) {
        const std::optional<double> speed_up = result.speed_up();
        fmt::print(row, result.resumed ? "resumed" : to_string(result.status), microseconds(result.best),
                   microseconds(result.peer), speed_up ? fmt::format("{:.3f}", *speed_up) : "-", result.count,
                   result.problem);
    }
    for (const std::string& line : describe_ratios(results)) fmt::print("{}\n", line);
}

void print_instance_list(std::span<const Instance> instances) {
    std::size_t width = 0;
    for (const Instance instance : instances) width = std::max(width, instance.id().size());
    for (const Instance instance : instances) {
        fmt::print("{:<{}}  {}\n", instance.id(), width, to_string(instance.signature()));
    }
}

}  // namespace ck::profiler
