// What an operator provides to appear on the command line and in the self-test.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/dice.hpp"
#include "core/options.hpp"
#include "core/task.hpp"
#include "report/upstream.hpp"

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
    /// Where a named command has the same name and both start with flags, a line with one of these is positional.
    std::vector<std::string> own_flags{};
};

/// What a folder of profiler/ops provides. It defines std::vector<ProfiledOperators> describe_<folder>().
struct ProfiledOperators {
    std::vector<Operator> operators;
    /// Seeded problems of a signature. Every one is valid, and together they reach every instance.
    std::unique_ptr<Task> (*random_task)(const Signature&, Dice&, Magnitude);
    std::vector<NamedCommand> named{};
    std::vector<PositionalCommand> positional{};
    /// If its operator has no instances of its own: the signature of it that may run on those of another.
    std::optional<Signature> (*composite_on)(const Signature& kernels) = nullptr;
};

/// Those of every folder. The build writes the definition.
std::vector<ProfiledOperators> list_profiled_operators();

/// Throws an Error if no folder has the signature's operator.
std::unique_ptr<Task> random_task(const Signature& signature, Dice& dice, Magnitude magnitude);

/// Those that the folders offer for the instances of a signature.
std::vector<Signature> composites_on(const Signature& kernels);

const std::vector<NamedCommand>& named_commands();
const std::vector<PositionalCommand>& positional_commands();

}  // namespace ck::profiler
