#pragma once

#include <string>
#include <vector>

#include "ck/instances/instance.hpp"

namespace ck::profiler {

/// The instance with this id if there is one, else those whose id contains a match of it as a regular expression.
std::vector<Instance> select_instances(std::vector<Instance> instances, const std::string& pattern);

}  // namespace ck::profiler
