// Reading single words of a command line.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "ck/instances/detail/text.hpp"

namespace ck::profiler {

template <class... Values>
[[noreturn]] void invalid(fmt::format_string<Values...> format, Values&&... values) {
    throw Error(ErrorCode::invalid_argument, fmt::format(format, std::forward<Values>(values)...));
}

/// Strictly decimal, so that 010 is ten and 1e3 is no integer.
template <class Number>
Number parse_number(std::string_view word, std::string_view name) {
    const std::string_view digits = word.starts_with('+') ? word.substr(1) : word;
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::result_out_of_range) invalid("{} is {}, which is too large", name, word);
    if (error != std::errc{} || end != digits.data() + digits.size() || !std::isfinite(static_cast<double>(value))) {
        invalid("{} is '{}' but must be {}", name, word,
                std::is_integral_v<Number> ? "a whole number" : "a finite number");
    }
    return value;
}

/// Numbers with commas between them.
template <class Number>
std::vector<Number> parse_list(std::string_view word, std::string_view name) {
    std::vector<Number> values;
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = word.find(',', start);
        values.push_back(parse_number<Number>(word.substr(start, end - start), name));
    }
    return values;
}

using detail::lower_case;

}  // namespace ck::profiler
