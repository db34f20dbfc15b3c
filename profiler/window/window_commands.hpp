#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

/// Pooling, im2col and col2im.
std::vector<NamedCommand> window_commands();
std::vector<PositionalCommand> positional_window_commands();

}  // namespace ck::profiler
