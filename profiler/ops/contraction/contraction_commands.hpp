#pragma once

#include "cli/commands.hpp"

namespace ck::profiler {

NamedCommand contraction_command();
std::vector<PositionalCommand> positional_contraction_commands();

std::unique_ptr<Task> random_contraction(const Signature& signature, Dice& dice, Magnitude magnitude);

/// The contraction with the types and the epilogue of a GEMM or a forward convolution.
std::optional<Signature> contraction_on(const Signature& kernels);

}  // namespace ck::profiler
