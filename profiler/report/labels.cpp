#include "report/labels.hpp"

#include <algorithm>
#include <optional>
#include <sstream>

namespace ck::profiler {
namespace {

constexpr double letter_width = 0.61 * label_font_size, label_height = label_font_size + 1, dot_radius = 5;

Box widened(const Box& box, double by) { return {box.left - by, box.top, box.right + by, box.bottom}; }

class LabelPlacer {
public:
    LabelPlacer(const std::vector<LabelledPoint>& points, const Box& area) : points_(points), area_(area) {}

    /// The nearest free place, other than under the point's own label.
    std::optional<Box> find_room(std::size_t point, const std::string& text) const {
        constexpr std::pair<int, int> sides[] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}};
        const double width = letter_width * static_cast<double>(text.size());
        for (const double gap : {7, 15, 26, 38}) {
            for (const auto& [across, down] : sides) {
                const double left = points_[point].x + across * gap + (across - 1) * width / 2,
                             top = points_[point].y + down * gap + (down - 1) * label_height / 2;
                const Box box{left, top, left + width, top + label_height};
                if (is_free(box, point)) return box;
            }
        }
        return std::nullopt;
    }

    std::vector<Label> labels;

private:
    bool is_free(const Box& box, std::size_t point) const {
        if (box.left < area_.left || box.right > area_.right || box.top < area_.top || box.bottom > area_.bottom)
            return false;
        const auto is_dot_under = [&](const LabelledPoint& dot) {
            return box.overlaps({dot.x - dot_radius, dot.y - dot_radius, dot.x + dot_radius, dot.y + dot_radius});
        };
        // Two numbers side by side must not read as one.
        const auto is_label_under = [&](const Label& other) {
            return other.point != point && widened(box, letter_width).overlaps(other.box);
        };
        return std::ranges::none_of(points_, is_dot_under) && std::ranges::none_of(labels, is_label_under);
    }

    const std::vector<LabelledPoint>& points_;
    Box area_;
};

}  // namespace

std::vector<Label> place_labels(const std::vector<LabelledPoint>& points, const Box& area) {
    LabelPlacer placer(points, area);
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (points[i].brief.empty()) continue;
        if (const std::optional<Box> box = placer.find_room(i, points[i].brief))
            placer.labels.push_back({i, points[i].brief, *box});
    }
    for (Label& label : placer.labels) {
        const std::string& full = points[label.point].full;
        if (const std::optional<Box> box = placer.find_room(label.point, full)) label = {label.point, full, *box};
    }
    return placer.labels;
}

std::string short_problem_name(const std::string& problem) {
    constexpr std::string_view main_sizes[] = {"--m",     "--n",      "--c",      "--k",    "--input",
                                               "--shape", "--tokens", "--hidden", "--inner"};
    constexpr std::size_t longest = 30;
    std::istringstream words(problem);
    std::string name;
    words >> name;
    char separator = ' ';
    for (std::string word; words >> word;) {
        if (std::ranges::count(main_sizes, word) == 0 || !(words >> word)) continue;
        // Only in a tensor's lengths do commas part axes. Elsewhere they part groups.
        if (!name.starts_with("grouped_gemm")) std::ranges::replace(word, ',', 'x');
        name += separator + word;
        separator = 'x';
    }
    std::ranges::replace_if(name, [](unsigned char letter) { return letter > '~'; }, '?');
    return name.size() > longest ? name.substr(0, longest - 3) + "..." : name;
}

}  // namespace ck::profiler
