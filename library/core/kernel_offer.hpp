// What the core asks of every kernel family's answers.
#pragma once

#include "ck/instances/detail/instance_record.hpp"

namespace ck::detail {

inline Request request_of(const InstanceRecord& record, const ProblemData& problem, const Device& device) {
    return {record.kernel, problem, device, record.runs_fusions ? std::optional(problem.steps) : std::nullopt};
}

/// Throws an Error unless `given` suits an epilogue of that name.
void require_epilogue(const FunctorName& name, bool has_parameters, const FunctorValue& given);

/// With the values of a fusion. Throws an Error if `epilogue` is not the problem's.
Request launch_request(const InstanceRecord& record, const ProblemData& problem, const Device& device,
                       const FunctorValue& epilogue);

/// The family's support, unless the instance could let an integer sum wrap.
Support support_of(const InstanceRecord& record, const ProblemData& problem, const Device& device);

/// The family's set-up, with K split at least so far that no integer sum wraps.
LaunchSetup set_up(const InstanceRecord& record, const ProblemData& problem, const Device& device, const Knobs& knobs);

}  // namespace ck::detail
