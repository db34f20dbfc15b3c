// Results as JSON, format 1. docs/profiler.md lists the fields.
#pragma once

#include <span>

#include "result.hpp"

namespace ck::profiler {

inline constexpr int results_format = 1;

std::string_view to_string(Status status);

/// `device` is null if no problem got as far as needing one.
std::string results_json(const Device* device, std::span<const Result> results);

std::string instance_list_json(std::span<const Instance> instances);

}  // namespace ck::profiler
