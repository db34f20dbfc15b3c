#pragma once

#include <cstddef>

#include "ck/instances/arguments.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/instances/instance.hpp"

namespace ck {

/// An instance bound to a problem on one device. Made once, then launched any number of times from any thread.
class CK_API Plan {
public:
    /// Throws ErrorCode::unsupported with the instance's reason if it refuses. `device` must outlive the plan.
    Plan(Instance instance, Problem problem, const Knobs& knobs = {}, const Device& device = current_device());

    Instance instance() const { return instance_; }
    const Problem& problem() const { return problem_; }
    /// The values really in use, with automatic choices filled in.
    const Knobs& knobs() const { return setup_.knobs; }
    /// Launches that may run at the same time each need their own workspace.
    std::size_t workspace_bytes() const { return setup_.workspace_bytes; }
    /// A model's guess, good for ranking the plans of one problem.
    double estimated_seconds() const { return setup_.estimated_seconds; }
    /// Empty, or why this instance is only a slow fallback for the problem.
    std::string_view caveat() const { return setup_.caveat; }

    /// Checks the arguments and enqueues the work. It neither waits nor allocates, so a graph can capture it.
    void launch(const Arguments& arguments, hipStream_t stream = nullptr) const;

private:
    Instance instance_;
    Problem problem_;
    const Device* device_;
    detail::LaunchSetup setup_;
};

}  // namespace ck
