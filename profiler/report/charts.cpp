#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/labels.hpp"
#include "report/markup.hpp"

namespace ck::profiler {
namespace {

constexpr int chart_width = 960;
constexpr const char *ours_colour = "#1f6fd0", *peer_colour = "#d9730d", *grid_colour = "#dcdfe4",
                     *leader_colour = "#8b919b", *ink_colour = "#30343b";

bool is_drawable(double value) { return value > 1e-30 && value < 1e30; }

/// Maps values to pixels.
struct LogScale {
    double lowest, highest;
    double first_pixel, last_pixel;

    double operator()(double value) const {
        return first_pixel + (last_pixel - first_pixel) * std::log(value / lowest) / std::log(highest / lowest);
    }

    /// Round values: the powers of ten, and between them 2 and 5 if there is room.
    std::vector<double> ticks() const {
        std::vector<double> values;
        for (int power = static_cast<int>(std::floor(std::log10(lowest))); std::pow(10, power) <= highest; ++power) {
            for (const int digit : {1, 2, 5}) {
                const double value = digit * std::pow(10, power);
                if (value >= lowest && value <= highest && (digit == 1 || highest < 1e4 * lowest))
                    values.push_back(value);
            }
        }
        return values;
    }
};

std::string svg_frame(double height, std::string_view title, const std::string& body) {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" role="img" aria-label="{2}" font-size="12" )"
        R"(font-family="system-ui, sans-serif" fill="{3}"><rect width="{0}" height="{1}" fill="#fff"/>{4}</svg>)"
        "\n",
        chart_width, height, title, ink_colour, body);
}

std::string svg_line(double x1, double y1, double x2, double y2, const char* colour) {
    return fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" stroke="{}" stroke-width="1"/>)", x1,
                       y1, x2, y2, colour);
}

std::string svg_text(double x, double y, const char* anchor, std::string_view text) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y + 4, anchor, escaped(text));
}

std::string svg_link(std::size_t result, std::string_view hint, const std::string& body) {
    return fmt::format("\n<a href=\"#p{}\"><title>{}</title>{}</a>", result, escaped(hint), body);
}

std::string svg_dot(double x, double y, bool is_ours) {
    return fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" stroke="{}" stroke-width="1.5" fill-opacity="{}" fill="{}"/>)", x, y,
        is_ours ? ours_colour : peer_colour, is_ours ? 0.7 : 0, ours_colour);
}

struct ChartPoint {
    std::size_t result;
    bool is_ours;
    double x, y;
};

/// A chart of points with two logarithmic axes, under a roof.
class Scatter {
public:
    struct Captions {
        std::string_view title, x_unit, y_unit;
    };

    /// `ceiling` is a value of y that must be visible, or 0.
    Scatter(const SavedRun& run, std::vector<ChartPoint> points, double ceiling)
        : run_(run), points_(std::move(points)) {
        const auto [leftmost, rightmost] = std::ranges::minmax(points_, {}, &ChartPoint::x);
        const auto [lowest, highest] = std::ranges::minmax(points_, {}, &ChartPoint::y);
        top = highest.y;
        x = {leftmost.x / 2, rightmost.x * 2, 70, chart_width - 20};
        y = {lowest.y / 2, std::max(top, ceiling) * 1.6, height - 50, 30};
    }

    std::string svg(const Captions& words, const std::string& roof) const {
        std::string body = svg_text(10, 14, "start", words.y_unit) +
                           svg_text((x.first_pixel + x.last_pixel) / 2, height - 12, "middle", words.x_unit) + grid() +
                           roof + svg_dot(780, 14, true) + svg_text(790, 14, "start", "our best");
        if (!points_.front().is_ours) body += svg_dot(870, 14, false) + svg_text(880, 14, "start", "peer");
        for (const ChartPoint& point : points_) {
            body += svg_link(point.result, hint(point, words.y_unit), svg_dot(x(point.x), y(point.y), point.is_ours));
        }
        return svg_frame(height, words.title, body + labels(words.y_unit));
    }

    LogScale x{}, y{};
    double top = 0;  // of the points

private:
    static constexpr double height = 560;

    std::string hint(const ChartPoint& point, std::string_view unit) const {
        return fmt::format("{}. {}: {:.4g} {}", point.result + 1, run_.results[point.result].problem, point.y, unit);
    }

    std::string grid() const {
        std::string lines;
        for (const double tick : x.ticks()) {
            lines += svg_line(x(tick), y.first_pixel, x(tick), y.last_pixel, grid_colour) +
                     svg_text(x(tick), y.first_pixel + 14, "middle", fmt::format("{:g}", tick));
        }
        for (const double tick : y.ticks()) {
            lines += svg_line(x.first_pixel, y(tick), x.last_pixel, y(tick), grid_colour) +
                     svg_text(x.first_pixel - 8, y(tick), "end", fmt::format("{:g}", tick));
        }
        return lines;
    }

    std::string labels(std::string_view unit) const {
        std::vector<LabelledPoint> dots;
        for (const ChartPoint& point : points_) {
            LabelledPoint& dot = dots.emplace_back(LabelledPoint{.x = x(point.x), .y = y(point.y)});
            if (!point.is_ours) continue;
            dot.brief = std::to_string(point.result + 1);
            dot.full = dot.brief + ". " + short_problem_name(run_.results[point.result].problem);
        }
        std::string text;
        for (const Label& label : place_labels(dots, {x.first_pixel, y.last_pixel, x.last_pixel, y.first_pixel})) {
            const LabelledPoint& dot = dots[label.point];
            const Box& box = label.box;
            const std::string leader = svg_line(dot.x, dot.y, std::clamp(dot.x, box.left, box.right),
                                                std::clamp(dot.y, box.top, box.bottom), leader_colour);
            text += svg_link(points_[label.point].result, hint(points_[label.point], unit),
                             leader + svg_text(box.left, (box.top + box.bottom) / 2, "start", label.text));
        }
        // The white outline keeps a label clear of the lines behind it.
        return fmt::format(
            R"(<g font-family="monospace" font-size="{}" stroke="#fff" stroke-width="3" paint-order="stroke">{}</g>)",
            label_font_size, text);
    }

    const SavedRun& run_;
    std::vector<ChartPoint> points_;
};

/// The peer's come first. `place` gives x and y for a result and a time; a point where either is 0 is left out.
template <class Place>
std::vector<ChartPoint> chart_points(const SavedRun& run, Place place) {
    std::vector<ChartPoint> points;
    for (const bool is_ours : {false, true}) {
        for (std::size_t i = 0; i < run.results.size(); ++i) {
            const Result& result = run.results[i];
            const std::optional<double> seconds = seconds_of(is_ours ? result.best : result.peer);
            if (!seconds || result.bytes <= 0) continue;
            const auto [x, y] = place(result, *seconds);
            if (is_drawable(x) && is_drawable(y)) points.push_back({i, is_ours, x, y});
        }
    }
    return points;
}

}  // namespace

std::string roofline_chart(const SavedRun& run) {
    const std::vector<ChartPoint> points = chart_points(run, [](const Result& result, double seconds) {
        return std::pair{result.flop / result.bytes, result.flop / seconds / 1e12};
    });
    if (points.empty()) return {};
    const Scatter chart(run, points, 0);
    const LogScale &x = chart.x, &y = chart.y;
    const double bandwidth = run.memory_bytes_per_second / 1e12;
    const double ridge = bandwidth > 0 ? std::clamp(chart.top / bandwidth, x.lowest, x.highest) : x.lowest;
    std::string roof = svg_line(x(ridge), y(chart.top), x.last_pixel, y(chart.top), ink_colour);
    if (const double foot = std::max(x.lowest, y.lowest / bandwidth); foot < ridge)
        roof += svg_line(x(foot), y(foot * bandwidth), x(ridge), y(ridge * bandwidth), ink_colour);
    return chart.svg({.title = "Roofline", .x_unit = "FLOP per byte", .y_unit = "TFLOP/s"}, roof);
}

std::string bandwidth_chart(const SavedRun& run) {
    const std::vector<ChartPoint> points = chart_points(run, [](const Result& result, double seconds) {
        return std::pair{result.flop > 0 ? 0 : result.bytes / 1e6, result.bytes / seconds / 1e9};
    });
    if (points.empty()) return {};
    const double nominal = is_drawable(run.memory_bytes_per_second) ? run.memory_bytes_per_second / 1e9 : 0;
    const Scatter chart(run, points, nominal);
    const LogScale &x = chart.x, &y = chart.y;
    return chart.svg(
        {.title = "Memory-bound operators", .x_unit = "MB read and written", .y_unit = "GB/s"},
        nominal > y.lowest ? svg_line(x.first_pixel, y(nominal), x.last_pixel, y(nominal), ink_colour) : "");
}

std::string speed_up_chart(const SavedRun& run) {
    constexpr int row_height = 18;
    constexpr std::size_t longest_label = 108;
    // Longer bars are cut off, so that one outlier does not flatten the rest.
    const LogScale x{0.5, 2, 700, chart_width - 45};
    std::string bars;
    double y = 22;
    for (std::size_t i = 0; i < run.results.size(); ++i) {
        const std::optional<double> speed_up = run.results[i].speed_up();
        if (!speed_up) continue;
        y += row_height;
        const std::string& problem = run.results[i].problem;
        const double end = x(std::clamp(*speed_up, x.lowest, x.highest));
        bars += svg_link(
            i, problem,
            svg_text(6, y, "start",
                     fmt::format("{:.{}}{}", problem, longest_label, problem.size() > longest_label ? "..." : "")) +
                fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="12" fill="{}"/>)",
                            std::min(end, x(1)), y - 6, std::abs(end - x(1)),
                            *speed_up >= 1 ? ours_colour : peer_colour) +
                svg_text(chart_width - 4, y, "end", fmt::format("{:.2f}", *speed_up)));
    }
    if (bars.empty()) return {};
    std::string body = svg_text(6, 14, "start", "Peer time / our time on " + run.device);
    for (const double tick : {0.5, 0.7, 1.0, 1.4, 2.0}) {
        body += svg_line(x(tick), 26, x(tick), y + 10, tick == 1 ? ink_colour : grid_colour) +
                svg_text(x(tick), 14, "middle", fmt::format("{:g}", tick));
    }
    return svg_frame(y + 16, "Speed-up over the peer", body + bars);
}

}  // namespace ck::profiler
