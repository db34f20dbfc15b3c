#pragma once

#include "ck/instances/tuning_file.hpp"
#include "cli/command_line.hpp"
#include "report/output_file.hpp"

namespace ck::profiler {

/// Throws an Error if the machine has no such device.
void select_device(int ordinal);

/// Profiles jobs one after another, prints and stores each result, and writes them all at the end.
class Batch {
public:
    explicit Batch(const ProcessSettings& settings);

    /// `where` names its line in messages. With `resumes`, a winner that the tuning file has is taken as it is.
    void add(Job job, std::string_view where, bool resumes);
    void add_error(const std::string& problem, Status status, std::string_view where, const std::string& message);

    /// Returns the exit status.
    int finish() const;

private:
    void print(const Job& job, const Result& result);

    OutputFile json_, csv_;
    std::optional<TuningFile> tuning_;
    bool quiet_;
    bool device_named_ = false;
    const Device* device_ = nullptr;
    std::vector<Result> results_;
};

}  // namespace ck::profiler
