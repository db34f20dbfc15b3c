// Results as JSON, format 1. docs/profiler.md lists the fields.
#pragma once

#include <span>

#include "core/result.hpp"
#include "report/output_file.hpp"

namespace ck::profiler {

inline constexpr int results_format = 1;

inline constexpr FileKind results_json_file{"results in JSON", R"({"format":1,"device":{)"},
    instance_list_file{"a list of instances", R"({"format":1,"instances":[)"};

std::string_view to_string(Status status);

/// `device` is null if no problem got as far as needing one.
std::string results_json(const Device* device, std::span<const Result> results);

std::string instance_list_json(std::span<const Instance> instances);

}  // namespace ck::profiler
