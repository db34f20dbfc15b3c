// Choosing an instance for a problem on the current device.
#pragma once

#include <vector>

#include "ck/instances/plan.hpp"

namespace ck {

/// A plan for each instance that accepts the problem, the most promising first.
CK_API std::vector<Plan> supported_plans(const Problem& problem);

/// The most promising plan, chosen without launching anything. Throws ErrorCode::unsupported if there is none.
CK_API Plan pick_default(const Problem& problem);

/// `plans`, which all solve one problem, and with them the other splits of K that come near enough to be worth timing.
CK_API std::vector<Plan> with_other_splits(std::vector<Plan> plans);

struct TimedPlan {
    Plan plan;
    double seconds;  // for one launch
};

/// Times every instance that accepts the problem and returns the fastest; throws like pick_default. It reads the
/// caller's inputs, after waiting for the device, and writes only to an output and a workspace of its own.
CK_API TimedPlan find_fastest(const Problem& problem, const Arguments& arguments);

}  // namespace ck
