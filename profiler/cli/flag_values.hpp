// Reading and writing the values of named flags.
#pragma once

#include <fmt/ranges.h>

#include "ck/instances/window.hpp"
#include "cli/commands.hpp"
#include "cli/words.hpp"

namespace ck::profiler {

template <class Parse>
auto read_flag(const FlagValues& values, std::string_view flag, Parse parse) {
    const auto found = values.find(flag);
    return found == values.end() ? std::nullopt : std::optional(parse(found->second));
}

template <class Number = std::int64_t>
std::optional<Number> read_number(const FlagValues& values, std::string_view flag) {
    return read_flag(values, flag,
                     [&](std::string_view word) { return parse_number<Number>(word, fmt::format("--{}", flag)); });
}

/// Empty if the flag is absent.
inline Sizes read_sizes(const FlagValues& values, std::string_view flag) {
    return read_flag(values, flag,
                     [&](std::string_view word) { return parse_list<std::int64_t>(word, fmt::format("--{}", flag)); })
        .value_or(Sizes{});
}

/// True for the second of two words, and false for the first or if the flag is absent.
inline bool read_choice(const FlagValues& values, std::string_view flag, std::string_view first,
                        std::string_view second) {
    const std::string word = read_flag(values, flag, lower_case).value_or(std::string(first));
    if (word != first && word != second) invalid("--{} is '{}' but must be {} or {}", flag, word, first, second);
    return word == second;
}

inline DataType read_type(const FlagValues& values) {
    return stored_as(read_flag(values, "dtype", parse_data_type).value_or(DataType::f16));
}

inline std::string_view flag_value(DataType type) {
    return type == DataType::f8 ? "f8" : type == DataType::bf8 ? "bf8" : to_string(type);
}

/// With a space before it, or nothing if there are no sizes.
inline std::string sizes_flag(std::string_view flag, const Sizes& sizes) {
    return sizes.empty() ? "" : fmt::format(" --{} {}", flag, fmt::join(sizes, ","));
}

/// `name` is the flag of the window's lengths. One value serves every spatial axis.
inline void read_window(const FlagValues& values, std::string_view name, Sizes& input, Window& window, Sizes& output) {
    const std::size_t rank = std::max(read_sizes(values, "input").size(), read_sizes(values, name).size());
    const auto spatial = [&](std::string_view flag) {
        const Sizes sizes = read_sizes(values, flag);
        return sizes.size() == 1 ? Sizes(rank, sizes[0]) : sizes;
    };
    input = spatial("input");
    window = {spatial(name), spatial("stride"), spatial("dilation"), spatial("pad"), spatial("pad-right")};
    output = spatial("output");
}

/// The inverse, for a window whose lists are all filled in.
inline std::string window_flags(std::string_view name, const Sizes& input, const Window& window) {
    const bool is_dilated = std::ranges::max(window.dilations) > 1;
    return sizes_flag("input", input) + sizes_flag(name, window.lengths) + sizes_flag("stride", window.strides) +
           sizes_flag("pad", window.left_pads) +
           (window.right_pads == window.left_pads ? "" : sizes_flag("pad-right", window.right_pads)) +
           (is_dilated ? sizes_flag("dilation", window.dilations) : "");
}

}  // namespace ck::profiler
