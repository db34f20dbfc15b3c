#pragma once

#include <string>
#include <vector>

#include "ck/instances/instance.hpp"

namespace ck::profiler {

/// The instance with this id if there is one, else those whose id contains a match of it as a regular expression.
std::vector<Instance> select_instances(std::vector<Instance> instances, const std::string& pattern);

/// Adds those of a module to the registry. Throws an Error if it is not one.
void load_instances(const std::string& path);

}  // namespace ck::profiler
