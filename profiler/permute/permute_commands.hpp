#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand permute_command();
std::vector<PositionalCommand> positional_permute_commands();

}  // namespace ck::profiler
