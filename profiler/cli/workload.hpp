#pragma once

#include <istream>
#include <string>
#include <vector>

namespace ck::profiler {

struct WorkloadLine {
    std::string where;  // FILE:LINE
    std::string text;
    std::vector<std::string> words;
};

/// The lines that hold a problem, without their comments. `name` is for messages.
std::vector<WorkloadLine> read_workload(std::istream& stream, const std::string& name);

/// `path` may be - for standard input.
std::vector<WorkloadLine> read_workload_file(const std::string& path);

}  // namespace ck::profiler
