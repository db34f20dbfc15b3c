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

/// As in a shell, a word may be wrapped in either kind of quotes.
std::vector<std::string> split_words(const std::string& line);

/// One line of a workload that stands on the command line.
std::vector<WorkloadLine> read_pasted_line(std::vector<std::string> words);

/// The lines that hold a problem, without their comments. Those of other programs are put into named flags, and one of
/// MIOpenDriver gives one for each direction.
/// `name` is for messages.
std::vector<WorkloadLine> read_workload(std::istream& stream, const std::string& name);

/// `path` may be - for standard input.
std::vector<WorkloadLine> read_workload_file(const std::string& path);

/// Keeps the first of the lines that have the same words, and counts them. Each shard then sees the same list.
void merge_repeated_lines(std::vector<WorkloadLine>& lines);

}  // namespace ck::profiler
