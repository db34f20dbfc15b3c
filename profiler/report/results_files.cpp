#include "report/results_files.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/saved_run.hpp"

namespace ck::profiler {

ResultsFiles::ResultsFiles(const std::string& json_path, const std::string& csv_path)
    : json_(json_path, results_json_file), csv_(csv_path, results_csv_file) {}

std::multimap<std::string, Result>& ResultsFiles::earlier(const Device& device) {
    if (earlier_) return *earlier_;
    std::vector<Result> results;
    try {
        if (json_.has_contents()) {
            SavedRun run = read_saved_runs({json_.path()});
            if (run.device == device.name) results = std::move(run.results);
        } else if (csv_.has_contents()) {
            results = read_results_csv(csv_.path());
            earlier_name_no_device_ = true;
        }
    } catch (const Error& error) {
        fmt::print(stderr, "no earlier result is kept: {}\n", error.what());
    }
    std::multimap<std::string, Result>& kept = earlier_.emplace();
    for (Result& result : results) {
        result.resumed = true;
        if (result.status == Status::ok) kept.emplace(std::string(result.problem), std::move(result));
    }
    return kept;
}

std::optional<Result> ResultsFiles::take_earlier(const std::string& problem, const TimedPlan& winner,
                                                 const Device& device) {
    std::multimap<std::string, Result>& kept = earlier(device);
    const auto [found, end] = kept.equal_range(problem);
    if (found == end) return std::nullopt;
    Result result = std::move(kept.extract(found).mapped());
    if (!seconds_of(result.best)) return std::nullopt;
    // The six digits of its time then show whether the row comes from the run that stored the winner.
    if (earlier_name_no_device_ && std::abs(seconds_of(result.best).value_or(0) / winner.seconds - 1) > 1e-5)
        return std::nullopt;
    return result;
}

void ResultsFiles::write(const Device* device, std::vector<Result>& results, bool is_whole_run) {
    const bool has_profiled = std::ranges::any_of(results, [](const Result& result) {
        return result.status == Status::ok || (result.status == Status::failed && !result.instances.empty());
    });
    if (has_profiled && !is_whole_run) {
        std::multimap<std::string, Result>& others = earlier(*device);
        for (const Result& result : results) others.erase(result.problem);
        for (auto& [problem, result] : others) results.push_back(std::move(result));
    }
    const auto replaces = [&](const OutputFile& file) {
        if (has_profiled || !file.has_contents()) return file.wanted();
        fmt::print(stderr, "no problem was profiled, so {} is left as it was\n", file.path());
        return false;
    };
    if (replaces(json_)) json_.write(results_json(device, results));
    if (replaces(csv_)) csv_.write(results_csv(results));
}

}  // namespace ck::profiler
