// Messages for errors and refusals. The public headers may not depend on a formatting library.
#pragma once

#include <cctype>
#include <string>
#include <type_traits>

#include "ck/instances/error.hpp"

namespace ck::detail {

template <class Part>
void append(std::string& message, const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
        message += std::to_string(part);
    } else {
        message += part;
    }
}

/// Joins strings and numbers.
template <class... Parts>
std::string text(const Parts&... parts) {
    std::string message;
    (append(message, parts), ...);
    return message;
}

inline std::string lower_case(std::string word) {
    for (char& letter : word) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return word;
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
    throw Error(ErrorCode::invalid_argument, text(parts...));
}

}  // namespace ck::detail
