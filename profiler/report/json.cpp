#include "report/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace ck::profiler {
namespace {

using Json = nlohmann::ordered_json;

Json microseconds(const std::optional<double>& seconds) { return seconds ? Json(*seconds * 1e6) : Json(); }
Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json with_knobs(Json entry, const std::optional<Knobs>& knobs) {
    if (!knobs) return entry;
    entry["split_k"] = knobs->split_k.value_or(1);
    entry["stream_k_blocks"] = knobs->stream_k_blocks.value_or(0);
    return entry;
}

Json finalist_json(const char* name_key, const std::optional<Finalist>& finalist) {
    if (!finalist) return nullptr;
    return with_knobs({{name_key, finalist->name}, {"time_us", microseconds(finalist->seconds)}}, finalist->knobs);
}

Json result_json(const Result& result) {
    Json instances = Json::array();
    for (const InstanceResult& entry : result.instances) {
        instances.push_back(with_knobs({{"id", entry.id},
                                        {"supported", entry.refusal.empty()},
                                        {"reason", text_or_null(entry.refusal + entry.fault)},
                                        {"time_us", microseconds(entry.seconds)},
                                        {"estimate_us", microseconds(entry.estimated_seconds)},
                                        {"verified", entry.checked ? Json(entry.fault.empty()) : Json()}},
                                       entry.knobs));
    }
    const std::optional<double> speed_up = result.speed_up();
    return {{"problem", result.problem},
            {"status", to_string(result.status)},
            {"error", text_or_null(result.error)},
            {"flop", result.flop},
            {"bytes", result.bytes},
            {"best", finalist_json("id", result.best)},
            {"default", finalist_json("id", result.default_pick)},
            {"peer", finalist_json("name", result.peer)},
            {"caveat", text_or_null(result.caveat)},
            {"timing", to_string(result.timing)},
            {"count", result.count},
            {"resumed", result.resumed},
            {"speed_up", speed_up ? Json(*speed_up) : Json()},
            {"instances", std::move(instances)}};
}

// An invalid line is quoted as it was written, which need not be UTF-8.
std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string_view to_string(Status status) {
    switch (status) {
        case Status::ok: return "ok";
        case Status::unsupported: return "unsupported";
        case Status::failed: return "failed";
        default: return "invalid";
    }
}

std::string results_json(const Device* device, std::span<const Result> results) {
    const Json about{{"backend", CK_BACKEND_NAME},
                     {"name", device != nullptr ? Json(device->name) : Json()},
                     {"memory_bytes_per_second", device != nullptr ? Json(device->memory_bytes_per_second) : Json()}};
    // A result at a time, since the tree of a long run would take many times the memory of its text.
    std::string text = fmt::format("{{\"format\":{},\"device\":{},\"results\":[", results_format, dump(about, -1));
    for (const Result& result : results)
        text += (&result == results.data() ? "\n" : ",\n") + dump(result_json(result), -1);
    return text + "\n]}\n";
}

std::string instance_list_json(std::span<const Instance> instances) {
    Json list = Json::array();
    for (const Instance instance : instances) {
        Json parameters = Json::object();
        for (const TuningParameter& parameter : instance.parameters()) parameters[parameter.name] = parameter.value;
        list.push_back({{"id", instance.id()},
                        {"name", instance.name()},
                        {"op", to_string(instance.signature().op)},
                        {"signature", to_string(instance.signature())},
                        {"family", instance.family()},
                        {"targets", instance.targets()},
                        {"params", std::move(parameters)}});
    }
    return dump({{"format", results_format}, {"instances", std::move(list)}}, 1) + '\n';
}

}  // namespace ck::profiler
