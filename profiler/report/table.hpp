// Results as text for people.
#pragma once

#include <span>

#include "core/options.hpp"
#include "core/result.hpp"

namespace ck::profiler {

/// For example " (split-K 4)". Empty if K is not split.
std::string describe_split(const std::optional<Knobs>& knobs);

/// A short ranking, the winner, the default pick and the peer.
void print_ranking(const Result& result, const Options& options);

/// One line for each problem of a run, and the spread of the speed-ups.
void print_overview(std::span<const Result> results);

void print_instance_list(std::span<const Instance> instances);

}  // namespace ck::profiler
