#pragma once

#include <span>

#include "result.hpp"

namespace ck::profiler {

/// A heading, and a row for each problem.
std::string results_csv(std::span<const Result> results);

}  // namespace ck::profiler
