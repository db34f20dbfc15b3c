// Counts what ran where, for report() and record().
#pragma once

#include <atomic>
#include <compare>
#include <string>
#include <vector>

namespace ck::pytorch {

struct Outcome {
    std::string op;
    /// Ours ran on an instance, and has a line for ckProfiler. PyTorch's has a reason.
    std::string instance{}, line{}, reason{};

    auto operator<=>(const Outcome&) const = default;
};

using Counter = std::atomic<std::int64_t>;

/// It lives as long as the process. Past 65,536 outcomes, new ones share a counter for each operator.
Counter& counter_of(const Outcome& outcome);

/// Those that have come about, with how often.
std::vector<std::pair<Outcome, std::int64_t>> counted_outcomes();

}  // namespace ck::pytorch
