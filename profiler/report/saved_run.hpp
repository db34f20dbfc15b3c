// Results as they are read back from JSON, perhaps by another build on another machine.
#pragma once

#include "core/result.hpp"

namespace ck::profiler {

struct SavedRun {
    std::string device;
    double memory_bytes_per_second = 0;  // 0 if unknown
    std::vector<Result> results;
};

/// Joins the files, which must be of one kind of device. Throws an Error that names a file which cannot be used.
SavedRun read_saved_runs(const std::vector<std::string>& paths);

}  // namespace ck::profiler
