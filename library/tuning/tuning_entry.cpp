#include "tuning/tuning_entry.hpp"

#include <climits>
#include <nlohmann/json.hpp>

#include "core/fusions.hpp"
#include "core/operator_info.hpp"

namespace ck::detail {
namespace {

// The ordered kind copies its members as it grows, which overflows the stack if they are deeply nested.
using Json = nlohmann::json;

constexpr int tuning_format = 1;

const Json& field_of(const Json& entry, const char* name, bool (Json::*has_right_type)() const) {
    const auto found = entry.find(name);
    if (found == entry.end() || !((*found).*has_right_type)()) reject("the field '", name, "' is missing or damaged");
    return *found;
}

std::string text_field(const Json& entry, const char* name) { return field_of(entry, name, &Json::is_string); }

int count_field(const Json& entry, const char* name) {
    const Json& value = field_of(entry, name, &Json::is_number_unsigned);
    if (value.get<std::uint64_t>() > INT_MAX) reject("the field '", name, "' is too large");
    return value;
}

struct KeyText final : KeyFields {
    std::string fields;

    void add(const char* name, std::initializer_list<std::int64_t> values) override {
        fields += text(fields.empty() ? "" : " ", name);
        char separator = '=';
        for (const std::int64_t value : values) fields += std::exchange(separator, ',') + std::to_string(value);
    }
};

}  // namespace

TuningKey TuningKey::of(const Problem& problem) {
    const Device& device = current_device();
    Signature signature = problem.signature();
    signature.epilogue = tuning_name(signature.epilogue);
    KeyText key;
    info_of(signature.op).list_key_fields(problem.data(), key);
    return {text(device.name, " (", device.targets.front(), " x ", device.compute_units, ")"), to_string(signature),
            key.fields};
}

std::string format_entry(const TuningKey& key, const TuningChoice& choice) {
    const nlohmann::ordered_json entry{{"format", tuning_format},
                                       {"device", key.device},
                                       {"signature", key.signature},
                                       {"problem", key.problem},
                                       {"scope", choice.scope},
                                       {"instance", choice.instance},
                                       {"split_k", choice.knobs.split_k.value_or(1)},
                                       {"stream_k_blocks", choice.knobs.stream_k_blocks.value_or(0)},
                                       {"tile_band", choice.knobs.tile_band},
                                       {"time_us", choice.seconds * 1e6},
                                       {"timing", to_string(choice.timing)}};
    return entry.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

bool resembles_entry(std::string_view line) {
    const Json entry = Json::parse(line, nullptr, false);
    if (entry.is_object())
        return entry.contains("format") && !entry.contains("results") && !entry.contains("instances");
    return line.starts_with(R"({"format":1,"device":")");
}

TuningEntry parse_entry(std::string_view line) {
    const Json entry = Json::parse(line, nullptr, false);
    if (!entry.is_object()) reject("it is not a whole JSON object");
    if (const int format = count_field(entry, "format"); format != tuning_format) {
        reject("it has format ", format, ", and this release reads format ", tuning_format);
    }
    const double microseconds = field_of(entry, "time_us", &Json::is_number);
    if (microseconds < 0) reject("the field 'time_us' is negative");
    return {{text_field(entry, "device"), text_field(entry, "signature"), text_field(entry, "problem")},
            {.scope = text_field(entry, "scope"),
             .instance = text_field(entry, "instance"),
             .knobs = {.tile_band = count_field(entry, "tile_band"),
                       .split_k = count_field(entry, "split_k"),
                       .stream_k_blocks = count_field(entry, "stream_k_blocks")},
             .seconds = microseconds / 1e6,
             .timing = timing_named(entry.contains("timing") ? text_field(entry, "timing") : "")}};
}

}  // namespace ck::detail
