#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand gemm_command();
NamedCommand grouped_gemm_command();
std::vector<PositionalCommand> positional_gemm_commands();

std::unique_ptr<Task> random_gemm(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
