#pragma once

#include <filesystem>

#include "core/bench.hpp"

namespace ck::profiler {

/// Writes each tensor to `folder`/NAME.npy, in C order. bf16 and fp8 are widened to f32.
void save_tensors(const Bench& bench, const std::filesystem::path& folder);

/// Prints the inputs, the reference's output and the device's.
void print_tensors(const Bench& bench);

}  // namespace ck::profiler
