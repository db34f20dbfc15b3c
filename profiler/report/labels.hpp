// Names for the points of a chart, and places where they cover nothing. Lengths are in pixels, and y grows downwards.
#pragma once

#include <string>
#include <vector>

namespace ck::profiler {

/// Of a monospaced font, so that the width of a label is known.
inline constexpr int label_font_size = 11;

struct Box {
    double left, top, right, bottom;

    bool overlaps(const Box& other) const {
        return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
    }
};

/// A point without texts is only kept clear.
struct LabelledPoint {
    double x, y;
    std::string brief{}, full{};
};

struct Label {
    std::size_t point;
    std::string text;
    Box box;
};

/// As many points as there is room for get their brief text, and then as many of those their full one.
std::vector<Label> place_labels(const std::vector<LabelledPoint>& points, const Box& area);

/// The command and the main sizes of a line of named flags, such as "gemm 16x4096x1024". It is short, and ASCII.
std::string short_problem_name(const std::string& problem);

}  // namespace ck::profiler
