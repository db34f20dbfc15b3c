#include "report/compare.hpp"

#include <map>

#include "cli/words.hpp"
#include "report/spread.hpp"

namespace ck::profiler {
namespace {

/// Why it does not pass, or nothing.
std::string verdict_of(const Result& before, const Result* after, double tolerance_percent) {
    if (after == nullptr) return "MISSING";
    if (after->status != Status::ok) return "BROKEN";
    if (after->resumed) return "COPIED";
    if (!seconds_of(before.best)) return {};
    const std::optional<double> slowdown = time_ratio(after->best, before.best);
    if (!slowdown) return "UNTIMED";
    return *slowdown > 1 + tolerance_percent / 100 ? "SLOWER" : "";
}

/// The new results by problem. One that is listed several times is matched in order, and its last serves the rest.
class Matches {
public:
    explicit Matches(const SavedRun& run) {
        for (const Result& result : run.results) unmatched.emplace(result.problem, &result);
    }

    const Result* take(std::string_view problem) {
        const Result*& last = last_taken_[problem];
        if (const auto [match, end] = unmatched.equal_range(problem); match != end)
            last = unmatched.extract(match).mapped();
        return last;
    }

    std::multimap<std::string_view, const Result*> unmatched;

private:
    std::map<std::string_view, const Result*> last_taken_;
};

}  // namespace

int print_comparison(const SavedRun& before, const SavedRun& after, double tolerance_percent) {
    if (before.device != after.device) fmt::print("The devices differ: {} and {}.\n", before.device, after.device);
    constexpr std::string_view row = "{:<9}{:>11} {:>11} {:>9}  {}{}\n";
    const auto time = [](const Result* result) {
        const std::optional<double> seconds = result != nullptr ? seconds_of(result->best) : std::nullopt;
        return seconds ? fmt::format("{:.2f}", *seconds * 1e6) : "-";
    };
    fmt::print(row, "", "old (us)", "new (us)", "speed-up", "problem", "");
    Matches matches(after);
    int failures = 0, copied = 0, compared = 0, timed_otherwise = 0;
    std::vector<double> speed_ups;
    for (const Result& old : before.results) {
        const Result* now = matches.take(old.problem);
        if (old.status != Status::ok) continue;
        const std::optional<double> speed_up =
            now != nullptr && !now->resumed ? time_ratio(old.best, now->best) : std::nullopt;
        if (speed_up) speed_ups.push_back(*speed_up);
        const std::string verdict = verdict_of(old, now, tolerance_percent);
        failures += verdict.empty() ? 0 : 1;
        copied += verdict == "COPIED" ? 1 : 0;
        timed_otherwise += speed_up && now->timing != old.timing ? 1 : 0;
        ++compared;
        fmt::print(row, verdict, time(&old), time(now), speed_up ? fmt::format("{:.3f}", *speed_up) : "-", old.problem,
                   old.resumed ? " (the old time is copied from an earlier run)" : "");
    }
    if (compared == 0) invalid("the old results have no problem that worked, so there is nothing to compare");
    for (const auto& [problem, result] : matches.unmatched) fmt::print(row, "new", "-", time(result), "-", problem, "");
    if (!speed_ups.empty()) fmt::print("speed-up {}\n", describe_spread(speed_ups));
    if (timed_otherwise > 0)
        fmt::print(
            "The timing methods of {} problems differ. With --back-to-back in both runs or in neither, they compare.\n",
            timed_otherwise);
    if (copied > 0) fmt::print("{} problems were resumed, not measured; --retune profiles them again\n", copied);
    fmt::print("{} of {} problems regressed, with a tolerance of {}%\n", failures - copied, compared,
               tolerance_percent);
    return failures;
}

}  // namespace ck::profiler
