// The convolution and pooling lines that MIOpen logs under MIOPEN_ENABLE_LOGGING_CMD=1.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace ck::profiler {

/// A line of named flags for each direction that the words after `MIOpenDriver` ask for. Throws an Error that names
/// what cannot be translated.
std::vector<std::string> translate_miopen_line(std::span<const std::string> words);

}  // namespace ck::profiler
