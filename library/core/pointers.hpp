// Where in Arguments the pointer of each of a problem's tensors is.
#pragma once

#include "ck/instances/problem.hpp"

namespace ck::detail {

/// Null if the arguments lack it.
const void* pointer_to(const ProblemData& problem, const TensorExtent& tensor, const Arguments& arguments);

void set_pointer(const ProblemData& problem, const TensorExtent& tensor, Arguments& arguments, const void* data);

/// With room for the groups and Ds of the problem, and every pointer null.
Arguments blank_arguments(const ProblemData& problem);

/// A launch leaves an empty group alone.
inline bool is_used(const ProblemData& problem, const TensorExtent& tensor) {
    return tensor.bytes > 0 && (problem.groups.empty() || !problem.groups[tensor.group]->is_empty);
}

/// Null if the problem has no such tensor, or an empty one.
CK_API void* pointer_named(const ProblemData& problem, const Arguments& arguments, std::string_view role);

}  // namespace ck::detail
