#include "report/saved_run.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/words.hpp"
#include "report/json.hpp"

namespace ck::profiler {
namespace {

using SavedJson = nlohmann::ordered_json;

template <class Value>
Value value_or_empty(const SavedJson& object, const char* key) {
    return object.contains(key) && !object[key].is_null() ? object[key].get<Value>() : Value{};
}

std::optional<SavedTime> saved_time(const SavedJson& entry, const char* name_key) {
    const auto microseconds = value_or_empty<double>(entry, "time_us");
    if (microseconds <= 0) return std::nullopt;
    return SavedTime{entry.at(name_key), microseconds};
}

SavedResult saved_result(const SavedJson& entry) {
    SavedResult result{.problem = entry.at("problem"),
                       .status = entry.at("status"),
                       .error = value_or_empty<std::string>(entry, "error"),
                       .flop = value_or_empty<double>(entry, "flop"),
                       .bytes = value_or_empty<double>(entry, "bytes"),
                       .best = saved_time(entry.value("best", SavedJson()), "id"),
                       .default_pick = saved_time(entry.value("default", SavedJson()), "id"),
                       .peer = saved_time(entry.value("peer", SavedJson()), "name"),
                       .ranking = {}};
    for (const SavedJson& instance : entry.value("instances", SavedJson())) {
        if (const std::optional<SavedTime> time = saved_time(instance, "id")) result.ranking.push_back(*time);
    }
    std::ranges::stable_sort(result.ranking, {}, &SavedTime::microseconds);
    return result;
}

void add_saved_run(const std::string& path, SavedRun& run) {
    std::ifstream file(path);
    if (!file || std::filesystem::is_directory(path))
        invalid("cannot read {}: {}", path, std::strerror(file ? EISDIR : errno));
    const SavedJson json = SavedJson::parse(file);
    if (json.at("format") != results_format) {
        invalid("{} has format {}, and this release reads format {}", path, json["format"].dump(), results_format);
    }
    for (const SavedJson& entry : json.at("results")) run.results.push_back(saved_result(entry));
    const auto device = value_or_empty<std::string>(json.at("device"), "name");
    if (device.empty()) return;
    if (!run.device.empty() && run.device != device)
        invalid("{} is of {}, but the files before it of {}", path, device, run.device);
    run.device = device;
    run.memory_bytes_per_second = value_or_empty<double>(json["device"], "memory_bytes_per_second");
}

}  // namespace

SavedRun read_saved_runs(const std::vector<std::string>& paths) {
    SavedRun run;
    for (const std::string& path : paths) {
        try {
            add_saved_run(path, run);
        } catch (const SavedJson::exception& error) {
            invalid("{} does not hold the results of --json: {}", path, error.what());
        }
    }
    return run;
}

}  // namespace ck::profiler
