#pragma once

#include <variant>

#include "cli/commands.hpp"
#include "core/selftest.hpp"

namespace ck::profiler {

struct PrintText {
    std::string text;
};

struct ListInstances {
    std::string op;  // empty for all
    std::string instance;
};

/// Every `count`-th problem. Both 0 to count - 1 and 1 to count name each shard once.
struct Shard {
    std::size_t index = 0, count = 1;

    bool has(std::size_t problem_number) const { return problem_number % count == index % count; }
};

struct RunFiles {
    std::vector<std::string> paths;
    Options options;
    Shard shard;
    bool retune;  // also the problems that the tuning file has
    /// In place of files, the line of another program.
    std::vector<std::string> pasted{};
};

struct SelfTest {
    std::string instance;
    Shard shard;  // of the signatures
    SelfTestSettings settings;
};

struct MergeTuningFiles {
    std::vector<std::string> inputs;
    std::string output;
};

struct WriteReport {
    std::vector<std::string> inputs;
    std::string output, note;
};

struct CompareResults {
    std::string before, after;
    double tolerance_percent;
};

/// What holds for a whole process, so that no line of a workload may set it.
struct ProcessSettings {
    std::string json_path, csv_path, tuning_path;
    std::optional<int> device;
    std::string module_path;

    friend bool operator==(const ProcessSettings&, const ProcessSettings&) = default;
};

struct CommandLine {
    std::variant<PrintText, ListInstances, RunFiles, Job, SelfTest, MergeTuningFiles, WriteReport, CompareResults>
        action;
    ProcessSettings settings{};
};

/// `words` follow the program's name. A problem's options start from `inherited`. Throws an Error if they are invalid.
CommandLine parse_command_line(std::vector<std::string> words, const Options& inherited = {});

}  // namespace ck::profiler
