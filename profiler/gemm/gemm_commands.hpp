#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand gemm_command();
NamedCommand grouped_gemm_command();
std::vector<PositionalCommand> positional_gemm_commands();

}  // namespace ck::profiler
