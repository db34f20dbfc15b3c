#pragma once

#include "support/platform.hpp"

namespace ck::test {

/// Runs a line of ckProfiler's flags on one instance. Gives its refusal or what verification found, else nothing.
std::string fault_of(Instance instance, const std::string& line);

}  // namespace ck::test
