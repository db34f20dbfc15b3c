#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

/// Pooling, im2col and col2im.
std::vector<NamedCommand> window_commands();
std::vector<PositionalCommand> positional_window_commands();

std::unique_ptr<Task> random_pool(const Signature& signature, Dice& dice, Magnitude magnitude);
std::unique_ptr<Task> random_unfold(const Signature& signature, Dice& dice, Magnitude magnitude);

}  // namespace ck::profiler
