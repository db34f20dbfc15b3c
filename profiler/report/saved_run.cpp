#include "report/saved_run.hpp"

#include <cerrno>
#include <cmath>
#include <concepts>
#include <cstring>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "cli/words.hpp"
#include "report/json.hpp"

namespace ck::profiler {
namespace {

// Nothing here may copy or print a value, as the ordered kind does while it grows: deep nesting would overflow the
// stack.
using SavedJson = nlohmann::json;

template <class Value>
std::optional<Value> field(const SavedJson& object, const char* key) {
    if (!object.contains(key) || object[key].is_null()) return std::nullopt;
    if constexpr (std::signed_integral<Value>) {
        if (!(std::abs(object[key].get<double>()) < static_cast<double>(std::numeric_limits<Value>::max())))
            invalid("the field '{}' of a result is too large", key);
    }
    return object[key].get<Value>();
}

std::optional<double> seconds_field(const SavedJson& object, const char* key) {
    const double seconds = field<double>(object, key).value_or(0) / 1e6;
    return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

std::optional<Knobs> saved_knobs(const SavedJson& entry) {
    if (!entry.contains("split_k")) return std::nullopt;
    return Knobs{.split_k = field<int>(entry, "split_k"), .stream_k_blocks = field<int>(entry, "stream_k_blocks")};
}

std::optional<Finalist> saved_finalist(const SavedJson& result, const char* key, const char* name_key) {
    if (!result.contains(key) || result[key].is_null()) return std::nullopt;
    return Finalist{result[key].at(name_key), seconds_field(result[key], "time_us"), saved_knobs(result[key])};
}

InstanceResult saved_instance(const SavedJson& entry) {
    const bool is_supported = field<bool>(entry, "supported").value_or(true);
    const std::string reason = field<std::string>(entry, "reason").value_or("");
    return {.id = entry.at("id"),
            .refusal = is_supported ? "" : reason,
            .fault = is_supported ? reason : "",
            .checked = field<bool>(entry, "verified").has_value(),
            .seconds = seconds_field(entry, "time_us"),
            .knobs = saved_knobs(entry),
            .estimated_seconds = seconds_field(entry, "estimate_us")};
}

Status saved_status(const std::string& word) {
    for (const Status status : {Status::ok, Status::unsupported, Status::invalid}) {
        if (word == to_string(status)) return status;
    }
    return Status::failed;
}

/// Lines no longer state that a NaN wins a maximum, since that is the default.
std::string saved_problem(std::string line) {
    constexpr std::string_view stated_default = " --propagate-nan";
    if (const std::size_t place = line.find(stated_default); place != std::string::npos)
        line.erase(place, stated_default.size());
    return line;
}

Result saved_result(const SavedJson& entry) {
    Result result{.problem = saved_problem(entry.at("problem")),
                  .status = saved_status(entry.at("status")),
                  .error = field<std::string>(entry, "error").value_or(""),
                  .flop = field<double>(entry, "flop").value_or(0),
                  .bytes = field<double>(entry, "bytes").value_or(0),
                  .best = saved_finalist(entry, "best", "id"),
                  .default_pick = saved_finalist(entry, "default", "id"),
                  .peer = saved_finalist(entry, "peer", "name"),
                  .caveat = field<std::string>(entry, "caveat").value_or(""),
                  .timing = timing_named(field<std::string>(entry, "timing").value_or("")),
                  .count = field<std::int64_t>(entry, "count").value_or(1),
                  .resumed = field<bool>(entry, "resumed").value_or(false)};
    if (!entry.contains("instances")) return result;
    for (const SavedJson& instance : entry["instances"]) result.instances.push_back(saved_instance(instance));
    return result;
}

void add_saved_run(const std::string& path, SavedRun& run) {
    std::ifstream file(path);
    if (!file || std::filesystem::is_directory(path))
        invalid("cannot read {}: {}", path, std::strerror(file ? EISDIR : errno));
    const SavedJson json = SavedJson::parse(file);
    if (const double format = json.at("format"); format != results_format)
        invalid("{} has format {}, and this release reads format {}", path, format, results_format);
    for (const SavedJson& entry : json.at("results")) run.results.push_back(saved_result(entry));
    const std::string device = field<std::string>(json.at("device"), "name").value_or("");
    if (device.empty()) return;
    if (!run.device.empty() && run.device != device)
        invalid("{} is of {}, but the files before it of {}", path, device, run.device);
    run.device = device;
    run.memory_bytes_per_second = field<double>(json["device"], "memory_bytes_per_second").value_or(0);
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
