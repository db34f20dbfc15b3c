#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <vector>

namespace ck::profiler {

struct WorkloadLine {
    std::string where;  // FILE:LINE
    std::string text;
    std::vector<std::string> words;
    std::string error{};  // why it could not be put into words
    std::int64_t count = 1;
};

/// The lines that hold a problem, without their comments. An MIOpenDriver line gives one for each direction.
/// `name` is for messages.
std::vector<WorkloadLine> read_workload(std::istream& stream, const std::string& name);

/// `path` may be - for standard input.
std::vector<WorkloadLine> read_workload_file(const std::string& path);

/// Keeps the first of the lines that have the same words, and counts them. Each shard then sees the same list.
void merge_repeated_lines(std::vector<WorkloadLine>& lines);

}  // namespace ck::profiler
