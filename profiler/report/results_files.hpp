#pragma once

#include <map>

#include "ck/instances/search.hpp"
#include "core/result.hpp"
#include "report/output_file.hpp"

namespace ck::profiler {

/// The files of --json and --csv, and what they held before this run.
class ResultsFiles {
public:
    ResultsFiles(const std::string& json_path, const std::string& csv_path);

    bool take_standard_output() const { return json_.takes_standard_output() || csv_.takes_standard_output(); }

    /// The earlier result of a problem that has this winner in the tuning file, if there is one. Each is given once.
    std::optional<Result> take_earlier(const std::string& problem, const TimedPlan& winner, const Device& device);

    /// A run that profiled nothing leaves old files as they are. One that was cut short gets their other problems
    /// added. `device` is null if no problem got as far as needing one.
    void write(const Device* device, std::vector<Result>& results, bool is_whole_run);

private:
    /// They are read only if they are needed.
    std::multimap<std::string, Result>& earlier(const Device& device);

    OutputFile json_, csv_;
    std::optional<std::multimap<std::string, Result>> earlier_;
    bool earlier_name_no_device_ = false;
};

}  // namespace ck::profiler
