#include "ck/instances/search.hpp"

#include <algorithm>
#include <cmath>

#include "ck/instances/device_buffer.hpp"
#include "ck/instances/launch_timer.hpp"
#include "ck/instances/registry.hpp"

namespace ck {
namespace {

constexpr double burst_seconds = 1e-3;
constexpr double max_launches_per_burst = 100;
constexpr int bursts_per_plan = 3;
// A plan this many times slower than the best in its first burst is not measured again.
constexpr double hopeless_ratio = 1.5;
// Another split is tried if its estimate is within this factor of the best one.
constexpr double promising_ratio = 1.3;

std::vector<Plan> plans_or_throw(const Problem& problem) {
    std::vector<Plan> plans = supported_plans(problem);
    if (!plans.empty()) return plans;
    const std::vector<Instance> instances = find_instances(problem.signature());
    if (instances.empty()) {
        throw Error(ErrorCode::unsupported, "this build has no instance of " + to_string(problem.signature()));
    }
    throw Error(ErrorCode::unsupported,
                detail::text("no instance accepts this problem; the most general, ", instances.front().id(),
                             ", refuses: ", instances.front().supports(problem).reason()));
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

}  // namespace

std::vector<Plan> supported_plans(const Problem& problem) {
    const Device& device = current_device();
    std::vector<Plan> plans;
    for (const Instance instance : find_instances(problem.signature())) {
        if (instance.supports(problem, device)) plans.emplace_back(instance, problem, Knobs{}, device);
    }
    std::ranges::stable_sort(plans, {}, &Plan::estimated_seconds);
    return plans;
}

Plan pick_default(const Problem& problem) { return plans_or_throw(problem).front(); }

std::vector<Plan> with_other_splits(std::vector<Plan> plans) {
    if (plans.empty()) return plans;
    const double limit = promising_ratio * std::ranges::min(plans, {}, &Plan::estimated_seconds).estimated_seconds();
    for (const Plan& chosen : std::vector(plans)) {
        const int slices = chosen.knobs().split_k.value_or(1);
        std::vector<Knobs> tried{chosen.knobs()};
        for (const Knobs& knobs : {Knobs{.split_k = 1}, Knobs{.split_k = (slices + 1) / 2},
                                   Knobs{.split_k = slices * 2}, Knobs{.stream_k_blocks = Knobs::all_blocks}}) {
            const Plan other(chosen.instance(), chosen.problem(), knobs);
            if (other.estimated_seconds() > limit || std::ranges::count(tried, other.knobs()) > 0) continue;
            tried.push_back(other.knobs());
            plans.push_back(other);
        }
    }
    std::ranges::stable_sort(plans, {}, &Plan::estimated_seconds);
    return plans;
}

TimedPlan find_fastest(const Problem& problem, const Arguments& arguments) {
    const std::vector<Plan> plans = with_other_splits(plans_or_throw(problem));
    if (problem.empty()) return {plans.front(), 0};

    const DeviceBuffer out(problem.data().groups.empty() ? problem.data().out.bytes : 0);
    const DeviceBuffer workspace(std::ranges::max(plans, {}, &Plan::workspace_bytes).workspace_bytes());
    Arguments trial = arguments;
    trial.out = out.data();
    const DeviceBuffer indices(problem.signature().op == Operator::pool_fwd ? problem.data().indices.bytes : 0);
    if (indices.size() > 0) trial.indices = indices.data();
    std::vector<DeviceBuffer> group_outputs;
    for (std::size_t i = 0; i < std::min(trial.groups.size(), problem.data().groups.size()); ++i) {
        trial.groups[i].out = group_outputs.emplace_back(problem.data().groups[i]->out.bytes).data();
    }
    trial.workspace = {workspace.data(), workspace.size()};
    throw_on_failure(hipDeviceSynchronize(), "waiting for the inputs");

    TimedPlan best{plans.front(), INFINITY};
    for (const Plan& plan : plans) {
        const double seconds = time_plan(plan, trial, best.seconds);
        if (seconds < best.seconds) best = {plan, seconds};
    }
    return best;
}

}  // namespace ck
