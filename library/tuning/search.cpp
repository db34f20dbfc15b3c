// The part of search.hpp that times and checks plans.
#include "ck/instances/search.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

#include "core/warn.hpp"
#include "tuning/trial.hpp"

namespace ck {
namespace {

constexpr double burst_seconds = 1e-3;
constexpr double max_launches_per_burst = 100;
constexpr int bursts_per_plan = 3;
// A plan this many times slower than the best in its first burst is not measured again.
constexpr double hopeless_ratio = 1.5;
// If this many others contradict a plan and none confirms it, it is wrong.
constexpr int max_witnesses = 3;

void report_failure(const Plan& plan, std::string_view reason) {
    detail::warn(detail::text(plan.instance().id(), " is left out of the search: ", reason));
}

double time_plan(const Plan& plan, const Arguments& arguments, double best_seconds) {
    const double launches = std::ceil(burst_seconds / std::max(plan.estimated_seconds(), 1e-9));
    LaunchTimer timer([&](std::int64_t, hipStream_t stream) { plan.launch(arguments, stream); },
                      static_cast<int>(std::min(launches, max_launches_per_burst)));
    double seconds = timer.measure();
    for (int burst = 1; burst < bursts_per_plan && seconds < hopeless_ratio * best_seconds; ++burst) {
        seconds = std::min(seconds, timer.measure());
    }
    return seconds;
}

/// Times the first of `waiting`, and the next as long as the budget lasts. Removes those, and returns the fastest
/// first.
std::vector<TimedPlan> time_plans(std::vector<Plan>& waiting, const Arguments& arguments,
                                  const SearchOptions& options) {
    const std::size_t count =
        options.exhaustive ? waiting.size() : worth_timing(waiting, options.budget_seconds).size();
    const auto start = std::chrono::steady_clock::now();
    const auto is_overdue = [&] {
        return !options.exhaustive &&
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() > options.budget_seconds;
    };
    std::vector<TimedPlan> timed;
    double best_seconds = INFINITY;
    std::size_t next = 0;
    do {
        const Plan& plan = waiting[next];
        try {
            timed.push_back({plan, time_plan(plan, arguments, best_seconds)});
            best_seconds = std::min(best_seconds, timed.back().seconds);
        } catch (const Error& error) {
            // The fault of the caller's arguments, which no other plan would take either.
            if (error.code() == ErrorCode::invalid_argument) throw;
            report_failure(plan, error.what());
        }
    } while (++next < count && !is_overdue());
    waiting.erase(waiting.begin(), waiting.begin() + static_cast<std::ptrdiff_t>(next));
    std::ranges::stable_sort(timed, {}, &TimedPlan::seconds);
    return timed;
}

/// The library has no reference of its own, so other instances judge.
bool is_confirmed(const Plan& candidate, std::span<const Plan> witnesses, detail::Trial& trial) {
    trial.run_candidate(candidate);
    int contradictions = 0;
    for (const Plan& witness : witnesses) {
        if (witness.instance() == candidate.instance()) continue;
        std::optional<bool> agrees;
        try {
            agrees = trial.confirm_with(witness);
        } catch (const Error& error) {
            report_failure(witness, error.what());
        }
        if (agrees == true) return true;
        if (agrees == false && ++contradictions == max_witnesses) break;
    }
    return contradictions == 0;
}

}  // namespace

TimedPlan find_fastest(const Problem& problem, const Arguments& arguments, const SearchOptions& options) {
    const Plan default_pick = pick_default(problem, options.max_workspace_bytes);
    if (problem.empty()) return {default_pick, 0};
    std::vector<Plan> witnesses = supported_plans(problem, options.max_workspace_bytes);
    std::vector<Plan> waiting = with_other_splits(witnesses);
    std::erase_if(waiting, [&](const Plan& plan) { return plan.workspace_bytes() > options.max_workspace_bytes; });
    // The most general are the least like the winner.
    std::ranges::stable_sort(witnesses, {}, [](const Plan& plan) { return plan.instance().record().demands; });

    const std::size_t workspace_bytes = std::ranges::max(waiting, {}, &Plan::workspace_bytes).workspace_bytes();
    detail::Trial trial(problem, arguments, workspace_bytes);
    std::vector<Instance> wrong;
    while (!waiting.empty()) {
        for (const TimedPlan& timed : time_plans(waiting, trial.arguments(), options)) {
            if (std::ranges::count(wrong, timed.plan.instance()) > 0) continue;
            if (is_confirmed(timed.plan, witnesses, trial)) return timed;
            report_failure(timed.plan, "its result differs from that of the other instances");
            wrong.push_back(timed.plan.instance());
        }
    }
    throw Error(ErrorCode::runtime, "no instance ran and gave a result that another confirms; see the warnings");
}

}  // namespace ck
