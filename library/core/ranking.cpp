// The part of search.hpp that launches nothing.
#include <algorithm>
#include <cmath>

#include "ck/instances/registry.hpp"
#include "ck/instances/search.hpp"
#include "core/built_for.hpp"
#include "core/kernel_offer.hpp"

namespace ck {
namespace {

// Another split is tried if its estimate is within this factor of the best one.
constexpr double promising_split_ratio = 1.3;
// The same for another instance, whose estimate is less sure.
constexpr double promising_instance_ratio = 4;

struct Offer {
    Instance instance;
    Knobs knobs;
    double seconds;
};

/// Asks the kernel families directly, which is several times quicker than making a plan for each instance.
std::vector<Offer> collect_offers(const Problem& problem, std::size_t max_workspace_bytes) {
    const Device& device = current_device();
    const std::vector<Instance> instances = find_instances(problem.signature());
    std::vector<Offer> offers;
    offers.reserve(instances.size());
    for (const Instance instance : instances) {
        const detail::InstanceRecord& record = instance.record();
        if (!detail::is_built_for(record, device) ||
            !(problem.empty() || detail::support_of(record, problem.data(), device)))
            continue;
        for (const Knobs& knobs : {Knobs{}, Knobs{.split_k = 1}}) {
            const detail::LaunchSetup setup =
                problem.empty() ? detail::LaunchSetup{} : detail::set_up(record, problem.data(), device, knobs);
            if (setup.workspace_bytes > max_workspace_bytes) continue;
            offers.push_back({instance, knobs, setup.estimated_seconds});
            break;
        }
    }
    return offers;
}

std::string why_no_offer(const Problem& problem, std::size_t max_workspace_bytes) {
    const std::vector<Instance> instances = find_instances(problem.signature());
    if (instances.empty()) return why_no_instance(problem.signature());
    if (const std::vector<Plan> plans = supported_plans(problem); !plans.empty()) {
        return detail::text("no instance can do with ", max_workspace_bytes, " bytes of workspace; give it ",
                            plans.front().workspace_bytes());
    }
    return detail::text("no instance accepts this problem; the most general, ", instances.front().id(),
                        ", refuses: ", instances.front().supports(problem).reason());
}

}  // namespace

std::vector<Plan> supported_plans(const Problem& problem, std::size_t max_workspace_bytes) {
    std::vector<Plan> plans;
    for (const Offer& offer : collect_offers(problem, max_workspace_bytes)) {
        plans.emplace_back(offer.instance, problem, offer.knobs);
    }
    std::ranges::stable_sort(plans, {}, &Plan::estimated_seconds);
    return plans;
}

Plan pick_default(const Problem& problem, std::size_t max_workspace_bytes) {
    const std::vector<Offer> offers = collect_offers(problem, max_workspace_bytes);
    if (offers.empty()) throw Error(ErrorCode::unsupported, why_no_offer(problem, max_workspace_bytes));
    const Offer& best = *std::ranges::min_element(offers, {}, &Offer::seconds);
    return {best.instance, problem, best.knobs};
}

std::vector<Plan> with_other_splits(std::vector<Plan> plans) {
    if (plans.empty()) return plans;
    const double limit =
        promising_split_ratio * std::ranges::min(plans, {}, &Plan::estimated_seconds).estimated_seconds();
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

std::vector<Plan> worth_timing(std::vector<Plan> plans, double budget_seconds) {
    if (!(budget_seconds >= 0)) detail::reject("the budget is ", budget_seconds, " s but must not be negative");
    constexpr double least_burst_seconds = 1e-3, bursts = 4;
    std::ranges::stable_sort(plans, {}, &Plan::estimated_seconds);
    auto end = plans.begin();
    for (double spent = 0; end != plans.end(); ++end) {
        spent += bursts * std::max(end->estimated_seconds(), least_burst_seconds);
        const bool is_hopeless = end->estimated_seconds() > promising_instance_ratio * plans[0].estimated_seconds();
        if (end != plans.begin() && (is_hopeless || spent > budget_seconds)) break;
    }
    plans.erase(end, plans.end());
    return plans;
}

}  // namespace ck
