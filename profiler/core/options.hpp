#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "ck/instances/instance.hpp"
#include "ck/instances/launch_timer.hpp"
#include "core/device/tensor_kernels.hpp"

namespace ck::profiler {

/// The counts that a positional line may set for the search.
struct FixedRuns {
    int warm_up;
    int measured;

    friend bool operator==(FixedRuns, FixedRuns) = default;
};

/// How one problem is profiled.
struct Options {
    std::string instance{};  // an id or a regular expression; empty for all
    bool explain = false;
    bool verify = true;
    bool time = true;
    Timing timing = default_timing;
    bool peer = false;
    bool print_tensors = false;
    std::filesystem::path save{};
    Fill fill = Fill::uniform;
    std::optional<FixedRuns> runs{};
    /// If it is set, only the promising instances are tried.
    std::optional<double> budget_seconds{};
    /// Each instance runs with each of these. If there are none, with its own choice and the likely others.
    std::vector<Knobs> knobs{};
    /// It is an error if no instance can split K although `knobs` ask for it.
    bool insists_on_split = false;

    friend bool operator==(const Options&, const Options&) = default;
};

}  // namespace ck::profiler
