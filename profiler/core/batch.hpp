#pragma once

#include <mutex>

#include "ck/instances/tuning_file.hpp"
#include "cli/command_line.hpp"
#include "report/results_files.hpp"

namespace ck::profiler {

/// Throws an Error if the machine has no such device.
void select_device(int ordinal);

/// A problem's lines in a workload.
struct Origin {
    std::string where;  // the first, for messages
    std::int64_t count = 1;
};

/// Profiles jobs one after another, prints and stores each result, and writes them all at the end.
class Batch {
public:
    /// Throws, before any file is touched, if an output cannot be written or would destroy another file.
    Batch(const ProcessSettings& settings, const std::vector<std::string>& inputs);

    /// With `resumes`, a winner that the tuning file has is taken as it is. A job that came before only adds to its
    /// count.
    void add(Job job, const Origin& origin, bool resumes);
    void add_error(const std::string& problem, Status status, const Origin& origin, const std::string& message);

    /// Returns the exit status.
    int finish();
    /// Writes the results so far, unless it has finished, and takes no more. Another thread may call it.
    void cut_short();

private:
    /// A job's options, and the number of its result.
    struct Seen {
        Options options;
        std::size_t result;
    };

    bool count_again(const std::string& problem, Options options, std::int64_t count);
    Result resume(const Job& job, const TimedPlan& stored);
    void store(const Job& job, Result& result);
    void print(const Job& job, const Result& result);

    ResultsFiles files_;
    std::optional<TuningFile> tuning_;
    bool quiet_;
    std::multimap<std::string, Seen> seen_;

    std::mutex mutex_;  // for what follows, the files and standard output
    bool device_named_ = false, is_closed_ = false;
    const Device* device_ = nullptr;
    std::vector<Result> results_;
};

}  // namespace ck::profiler
