#include "cli/commands.hpp"

#include "conv/conv_commands.hpp"
#include "gemm/gemm_commands.hpp"
#include "permute/permute_commands.hpp"
#include "window/window_commands.hpp"

namespace ck::profiler {
namespace {

template <class Command>
std::vector<Command> joined(std::initializer_list<std::vector<Command>> lists) {
    std::vector<Command> all;
    for (const std::vector<Command>& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

}  // namespace

const std::vector<NamedCommand>& named_commands() {
    static const std::vector<NamedCommand> commands = joined<NamedCommand>(
        {{gemm_command(), grouped_gemm_command(), conv_command()}, window_commands(), {permute_command()}});
    return commands;
}

const std::vector<PositionalCommand>& positional_commands() {
    static const std::vector<PositionalCommand> commands =
        joined({positional_gemm_commands(), positional_conv_commands(), positional_window_commands(),
                positional_permute_commands()});
    return commands;
}

}  // namespace ck::profiler
