#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand conv_command();
std::vector<PositionalCommand> positional_conv_commands();

}  // namespace ck::profiler
