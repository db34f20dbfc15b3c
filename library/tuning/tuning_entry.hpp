// One line of a tuning file.
#pragma once

#include <string>
#include <string_view>

#include "ck/instances/search.hpp"

namespace ck::detail {

struct TuningKey {
    std::string device, signature, problem;

    /// On the current device.
    static TuningKey of(const Problem& problem);

    friend auto operator<=>(const TuningKey&, const TuningKey&) = default;
};

struct TuningChoice {
    std::string scope;
    std::string instance;
    Knobs knobs;
    double seconds;
    Timing timing = default_timing;
    int line = 0;  // in the file that it was read from

    /// Times back to back are shorter, so they compare only with one another, and lose to any other.
    bool beats(const TuningChoice& other) const {
        // Times pass through text, which may change their last bit.
        return timing != other.timing ? timing == Timing::separated : seconds * (1 + 1e-9) < other.seconds;
    }
};

struct TuningEntry {
    TuningKey key;
    TuningChoice choice;
};

/// With its line break.
std::string format_entry(const TuningKey& key, const TuningChoice& choice);

/// True also if the line is damaged or of another format. A file with no such line holds something else.
bool resembles_entry(std::string_view line);

/// Throws an Error that says why the line cannot be used.
TuningEntry parse_entry(std::string_view line);

}  // namespace ck::detail
