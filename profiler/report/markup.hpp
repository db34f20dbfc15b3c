#pragma once

#include <string>
#include <string_view>

namespace ck::profiler {

/// Text that is safe in HTML and SVG, between tags or in an attribute.
inline std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
            safe += "&#" + std::to_string(letter) + ';';
        } else {
            // XML forbids control characters, even as references.
            safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
        }
    }
    return safe;
}

}  // namespace ck::profiler
