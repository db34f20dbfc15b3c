#include "cli/commands.hpp"

#include "gemm/gemm_commands.hpp"

namespace ck::profiler {

const std::vector<NamedCommand>& named_commands() {
    static const std::vector<NamedCommand> commands{gemm_command(), grouped_gemm_command()};
    return commands;
}

const std::vector<PositionalCommand>& positional_commands() {
    static const std::vector<PositionalCommand> commands = positional_gemm_commands();
    return commands;
}

}  // namespace ck::profiler
