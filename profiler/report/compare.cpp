#include "report/compare.hpp"

#include <map>

#include "cli/words.hpp"
#include "report/spread.hpp"

namespace ck::profiler {
namespace {

/// Why it is a regression, or nothing.
std::string regression_of(const SavedResult& before, const SavedResult* after, double tolerance_percent) {
    if (after == nullptr) return "MISSING";
    if (after->status != "ok") return "BROKEN";
    if (!before.best) return {};
    if (!after->best) return "UNTIMED";
    return after->best->microseconds > before.best->microseconds * (1 + tolerance_percent / 100) ? "SLOWER" : "";
}

}  // namespace

int print_comparison(const SavedRun& before, const SavedRun& after, double tolerance_percent) {
    if (before.device != after.device) fmt::print("The devices differ: {} and {}.\n", before.device, after.device);
    // A problem may be listed several times. Those are matched in order.
    std::multimap<std::string_view, const SavedResult*> unmatched;
    for (const SavedResult& result : after.results) unmatched.emplace(result.problem, &result);

    constexpr std::string_view row = "{:<9}{:>11} {:>11} {:>9}  {}\n";
    const auto time = [](const SavedResult* result) {
        return result != nullptr && result->best ? fmt::format("{:.2f}", result->best->microseconds) : "-";
    };
    fmt::print(row, "", "old (us)", "new (us)", "speed-up", "problem");
    int regressions = 0, compared = 0;
    std::vector<double> speed_ups;
    for (const SavedResult& old : before.results) {
        const auto [match, end] = unmatched.equal_range(old.problem);
        const SavedResult* now = match == end ? nullptr : unmatched.extract(match).mapped();
        if (old.status != "ok") continue;
        const bool is_timed = now != nullptr && old.best && now->best;
        if (is_timed) speed_ups.push_back(old.best->microseconds / now->best->microseconds);
        const std::string regression = regression_of(old, now, tolerance_percent);
        regressions += regression.empty() ? 0 : 1;
        ++compared;
        fmt::print(row, regression, time(&old), time(now), is_timed ? fmt::format("{:.3f}", speed_ups.back()) : "-",
                   old.problem);
    }
    if (compared == 0) invalid("the old results have no problem that worked, so there is nothing to compare");
    for (const auto& [problem, result] : unmatched) fmt::print(row, "new", "-", time(result), "-", problem);
    if (!speed_ups.empty()) fmt::print("speed-up {}\n", describe_spread(speed_ups));
    fmt::print("{} of {} problems regressed, with a tolerance of {}%\n", regressions, compared, tolerance_percent);
    return regressions;
}

}  // namespace ck::profiler
