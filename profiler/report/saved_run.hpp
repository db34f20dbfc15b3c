// Results as they are read back from JSON, perhaps by another build on another machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ck::profiler {

struct SavedTime {
    std::string name;
    double microseconds;
};

struct SavedResult {
    std::string problem, status, error;
    double flop = 0, bytes = 0;
    std::optional<SavedTime> best, default_pick, peer;
    std::vector<SavedTime> ranking;  // the fastest first

    std::optional<double> speed_up() const {
        return best && peer ? std::optional(peer->microseconds / best->microseconds) : std::nullopt;
    }
};

struct SavedRun {
    std::string device;
    double memory_bytes_per_second = 0;  // 0 if unknown
    std::vector<SavedResult> results;
};

/// Joins the files, which must be of one kind of device. Throws an Error that names a file which cannot be used.
SavedRun read_saved_runs(const std::vector<std::string>& paths);

}  // namespace ck::profiler
