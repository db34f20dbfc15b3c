#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ck::detail {

/// The parts of `text` between separators, leaving out empty ones.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find(separator), text.size());
        if (end > 0) parts.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

inline std::string join(std::span<const std::string_view> words, char separator) {
    std::string joined;
    for (const std::string_view word : words) joined.append(joined.empty() ? 0 : 1, separator).append(word);
    return joined;
}

}  // namespace ck::detail
