#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand conv_command();
std::vector<PositionalCommand> positional_conv_commands();

std::unique_ptr<Task> random_conv(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
