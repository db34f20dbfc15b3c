#pragma once

#include "ck/instances/arguments.hpp"
#include "ck/instances/problem.hpp"

namespace ck::detail {

/// Throws if something that a launch writes shares a byte with anything else that it uses. Views that only interleave
/// pass, and so does a D that is its output, element for element. The pointers must have been checked.
void require_no_overlap(const ProblemData& problem, const Arguments& arguments, std::size_t workspace_bytes);

}  // namespace ck::detail
