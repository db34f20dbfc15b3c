#pragma once

#include <functional>
#include <string>

#include "ck/instances/plan.hpp"

namespace ck::profiler {

/// Something that solves a problem: one of our plans, or one algorithm of a peer. Both are checked and timed alike.
struct Contender {
    std::string name;
    std::size_t workspace_bytes = 0;
    std::function<void(const Arguments&, hipStream_t)> launch;
    std::optional<Knobs> knobs{};  // of one of our plans
    /// It works on buffers of its own, and is only timed.
    bool is_yardstick = false;
};

inline Contender make_contender(const Plan& plan) {
    return {.name = std::string(plan.instance().id()),
            .workspace_bytes = plan.workspace_bytes(),
            .launch = [plan](const Arguments& arguments, hipStream_t stream) { plan.launch(arguments, stream); },
            .knobs = plan.knobs()};
}

}  // namespace ck::profiler
