#pragma once

#include <span>

#include "core/result.hpp"
#include "report/output_file.hpp"

namespace ck::profiler {

inline constexpr FileKind results_csv_file{"results in CSV", "problem,status,error,flop,bytes,"};

/// A heading, and a row for each problem.
std::string results_csv(std::span<const Result> results);

/// The rows of such a file whose status is ok.
std::vector<Result> read_results_csv(const std::string& path);

}  // namespace ck::profiler
