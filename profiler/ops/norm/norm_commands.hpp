#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

std::vector<NamedCommand> norm_commands();
std::vector<PositionalCommand> positional_norm_commands();

std::unique_ptr<Task> random_norm_task(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
