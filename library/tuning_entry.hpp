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
    int line = 0;  // in the file that it was read from
};

struct TuningEntry {
    TuningKey key;
    TuningChoice choice;
};

/// With its line break.
std::string format_entry(const TuningKey& key, const TuningChoice& choice);

/// Throws an Error that says why the line cannot be used.
TuningEntry parse_entry(std::string_view line);

}  // namespace ck::detail
