// Choosing an instance for a problem on the current device.
#pragma once

#include <cstdint>
#include <vector>

#include "ck/instances/launch_timer.hpp"
#include "ck/instances/plan.hpp"

namespace ck {

inline constexpr std::size_t any_workspace = SIZE_MAX;

/// A plan for each instance that accepts the problem within that much workspace, the most promising first.
CK_API std::vector<Plan> supported_plans(const Problem& problem, std::size_t max_workspace_bytes = any_workspace);

/// The most promising plan, chosen without launching anything. Throws ErrorCode::unsupported if there is none.
CK_API Plan pick_default(const Problem& problem, std::size_t max_workspace_bytes = any_workspace);

/// `plans`, which all solve one problem, and with them the other splits of K that come near enough to be worth timing.
CK_API std::vector<Plan> with_other_splits(std::vector<Plan> plans);

/// Those of `plans` that have a chance to win and can be timed in about that long, the most promising first. At least
/// one is kept.
CK_API std::vector<Plan> worth_timing(std::vector<Plan> plans, double budget_seconds);

struct TimedPlan {
    Plan plan;
    double seconds;  // for one launch
};

struct SearchOptions {
    /// For timing. Checking the winner comes on top.
    double budget_seconds = 0.25;
    /// Times every instance, whatever the budget.
    bool exhaustive = false;
    std::size_t max_workspace_bytes = any_workspace;
};

/// Times the promising instances and returns the fastest whose result another instance confirms. One that fails is
/// reported as a warning. It works on tensors of its own, and takes from `arguments` only the epilogue's parameters,
/// the addends' scales, and the tensors that are Access::read_structured. Throws like pick_default.
CK_API TimedPlan find_fastest(const Problem& problem, const Arguments& arguments = {},
                              const SearchOptions& options = {});

}  // namespace ck
