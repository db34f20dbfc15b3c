// How contenders are timed against each other. docs/profiler.md describes the method.
#pragma once

#include "core/bench.hpp"

namespace ck::profiler {

/// A contender with a first, rough time.
struct Entrant {
    const Contender* contender;
    double seconds;
};

/// One short burst. `guess_seconds` only sizes it.
double time_roughly(const Bench& bench, const Contender& contender, double guess_seconds);

/// Times those near the lead again, in alternation, and updates their seconds. Returns the fastest.
Entrant hold_playoff(const Bench& bench, std::span<Entrant> entrants);

/// Times all afresh, in alternation, and returns the median of each.
std::vector<double> time_finalists(const Bench& bench, std::span<const Entrant> finalists);

}  // namespace ck::profiler
