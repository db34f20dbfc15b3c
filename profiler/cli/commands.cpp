#include "cli/commands.hpp"

#include "cli/words.hpp"

namespace ck::profiler {
namespace {

const std::vector<ProfiledOperators>& profiled_operators() {
    static const std::vector<ProfiledOperators> all = list_profiled_operators();
    return all;
}

template <class Command>
std::vector<Command> joined(std::vector<Command> ProfiledOperators::* list) {
    std::vector<Command> all;
    for (const ProfiledOperators& one : profiled_operators()) std::ranges::copy(one.*list, std::back_inserter(all));
    return all;
}

}  // namespace

std::unique_ptr<Task> random_task(const Signature& signature, Dice& dice, Magnitude magnitude) {
    for (const ProfiledOperators& one : profiled_operators()) {
        if (std::ranges::count(one.operators, signature.op) > 0) return one.random_task(signature, dice, magnitude);
    }
    invalid("ckProfiler has no problems for {}", to_string(signature.op));
}

std::vector<Signature> composites_on(const Signature& kernels) {
    std::vector<Signature> signatures;
    for (const ProfiledOperators& one : profiled_operators()) {
        if (const auto found = one.composite_on == nullptr ? std::nullopt : one.composite_on(kernels))
            signatures.push_back(*found);
    }
    return signatures;
}

const std::vector<NamedCommand>& named_commands() {
    static const std::vector<NamedCommand> commands = joined(&ProfiledOperators::named);
    return commands;
}

const std::vector<PositionalCommand>& positional_commands() {
    static const std::vector<PositionalCommand> commands = joined(&ProfiledOperators::positional);
    return commands;
}

}  // namespace ck::profiler
