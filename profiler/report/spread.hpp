#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "core/result.hpp"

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

/// A line for each ratio that some of the results have.
inline std::vector<std::string> describe_ratios(std::span<const Result> results) {
    constexpr std::pair<const char*, std::optional<double> (Result::*)() const> kinds[] = {
        {"speed-up", &Result::speed_up},
        {"speed-up of the default pick", &Result::default_speed_up},
        {"default pick against the best", &Result::default_share}};
    std::vector<std::string> lines;
    for (const auto& [name, ratio_of] : kinds) {
        std::vector<double> ratios;
        int copied = 0;
        for (const Result& result : results) {
            const std::optional<double> ratio = (result.*ratio_of)();
            if (ratio) ratios.push_back(*ratio);
            copied += ratio && result.resumed ? 1 : 0;
        }
        if (ratios.empty()) continue;
        lines.push_back(fmt::format("{} {}{}", name, describe_spread(ratios),
                                    copied > 0 ? fmt::format(" ({} copied from an earlier run)", copied) : ""));
    }
    return lines;
}

}  // namespace ck::profiler
