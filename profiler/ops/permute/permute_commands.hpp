#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand permute_command();
std::vector<PositionalCommand> positional_permute_commands();

std::unique_ptr<Task> random_permute(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
