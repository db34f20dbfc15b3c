#pragma once

#include <variant>

#include "cli/commands.hpp"

namespace ck::profiler {

struct PrintText {
    std::string text;
};

struct ListInstances {
    std::string op;  // empty for all
    std::string instance;
};

struct RunFiles {
    std::vector<std::string> paths;
    Options options;
};

struct CommandLine {
    std::variant<PrintText, ListInstances, RunFiles, Job> action;
    std::string json_path{};
};

/// `words` follow the program's name. A problem's options start from `inherited`. Throws an Error if they are invalid.
CommandLine parse_command_line(std::vector<std::string> words, const Options& inherited = {});

}  // namespace ck::profiler
