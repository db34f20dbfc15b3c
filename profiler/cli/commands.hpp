// What an operator provides to appear on the command line.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "options.hpp"
#include "report/upstream.hpp"
#include "task.hpp"

namespace ck::profiler {

/// One problem, ready to profile.
struct Job {
    std::unique_ptr<Task> task;
    Options options;
    std::optional<UpstreamSummary> upstream{};  // set for a positional line
};

struct Flag {
    const char* name;        // without the dashes
    const char* value_name;  // null for a switch
    std::string help;
    bool required = false;
};

/// The flags that were given, by name.
using FlagValues = std::map<std::string, std::string, std::less<>>;

struct NamedCommand {
    const char* name;
    const char* help;
    std::vector<Flag> flags;
    std::function<std::unique_ptr<Task>(const FlagValues&)> make_task;
};

struct PositionalCommand {
    const char* name;
    std::string help;
    /// Gets the words after the name.
    std::function<Job(std::span<const std::string>, Options)> parse;
};

const std::vector<NamedCommand>& named_commands();
const std::vector<PositionalCommand>& positional_commands();

}  // namespace ck::profiler
