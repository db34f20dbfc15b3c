#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace ck::profiler {

/// Sums up one ratio for each problem. There must be at least one.
inline std::string describe_spread(std::vector<double> ratios) {
    std::ranges::sort(ratios);
    double log_sum = 0;
    for (const double ratio : ratios) log_sum += std::log(ratio);
    const std::size_t count = ratios.size();
    return fmt::format("over {} problems: geometric mean {:.3f}, median {:.3f}, lowest {:.3f}", count,
                       std::exp(log_sum / static_cast<double>(count)),
                       (ratios[(count - 1) / 2] + ratios[count / 2]) / 2, ratios.front());
}

}  // namespace ck::profiler
