#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "device/tensor_kernels.hpp"

namespace ck::profiler {

/// The counts that a positional line may set for the search.
struct FixedRuns {
    int warm_up;
    int measured;
};

/// How one problem is profiled.
struct Options {
    std::string instance{};  // an id or a regular expression; empty for all
    bool explain = false;
    bool verify = true;
    bool time = true;
    bool peer = false;
    bool print_tensors = false;
    std::filesystem::path save{};
    Fill fill = Fill::uniform;
    std::optional<FixedRuns> runs{};
};

}  // namespace ck::profiler
