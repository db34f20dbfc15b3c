#include "report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/markup.hpp"

namespace ck::profiler {
namespace {

constexpr int chart_width = 960;
constexpr const char *ours_colour = "#1f6fd0", *peer_colour = "#d9730d", *grid_colour = "#dcdfe4",
                     *ink_colour = "#30343b";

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
    return fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" stroke="{}"/>)", x1, y1, x2, y2,
                       colour);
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

struct RooflinePoint {
    std::size_t result;
    bool is_ours;
    double intensity, teraflops;
};

std::vector<RooflinePoint> roofline_points(const SavedRun& run) {
    std::vector<RooflinePoint> points;
    for (const bool is_ours : {false, true}) {
        for (std::size_t i = 0; i < run.results.size(); ++i) {
            const Result& result = run.results[i];
            const std::optional<double> seconds = seconds_of(is_ours ? result.best : result.peer);
            if (!seconds || result.flop <= 0 || result.bytes <= 0) continue;
            const RooflinePoint point{i, is_ours, result.flop / result.bytes, result.flop / *seconds / 1e12};
            const auto is_sane = [](double value) { return value > 1e-30 && value < 1e30; };
            if (is_sane(point.intensity) && is_sane(point.teraflops)) points.push_back(point);
        }
    }
    return points;
}

}  // namespace

std::string roofline_chart(const SavedRun& run) {
    const std::vector<RooflinePoint> points = roofline_points(run);
    if (points.empty()) return {};
    const auto [leftmost, rightmost] = std::ranges::minmax(points, {}, &RooflinePoint::intensity);
    const auto [slowest, fastest] = std::ranges::minmax(points, {}, &RooflinePoint::teraflops);
    const LogScale x{leftmost.intensity / 2, rightmost.intensity * 2, 70, chart_width - 20};
    const LogScale y{slowest.teraflops / 2, fastest.teraflops * 1.6, 400, 30};

    std::string body = svg_text(10, 14, "start", "TFLOP/s") +
                       svg_text((x.first_pixel + x.last_pixel) / 2, 438, "middle", "FLOP per byte");
    for (const double tick : x.ticks()) {
        body += svg_line(x(tick), y.first_pixel, x(tick), y.last_pixel, grid_colour) +
                svg_text(x(tick), y.first_pixel + 14, "middle", fmt::format("{:g}", tick));
    }
    for (const double tick : y.ticks()) {
        body += svg_line(x.first_pixel, y(tick), x.last_pixel, y(tick), grid_colour) +
                svg_text(x.first_pixel - 8, y(tick), "end", fmt::format("{:g}", tick));
    }
    const double bandwidth = run.memory_bytes_per_second / 1e12, roof = fastest.teraflops;
    const double ridge = bandwidth > 0 ? std::clamp(roof / bandwidth, x.lowest, x.highest) : x.lowest;
    if (const double foot = std::max(x.lowest, y.lowest / bandwidth); foot < ridge) {
        body += svg_line(x(foot), y(foot * bandwidth), x(ridge), y(ridge * bandwidth), ink_colour);
    }
    body += svg_line(x(ridge), y(roof), x.last_pixel, y(roof), ink_colour) + svg_dot(780, 14, true) +
            svg_text(790, 14, "start", "our best");
    if (!points.front().is_ours) body += svg_dot(870, 14, false) + svg_text(880, 14, "start", "peer");
    for (const RooflinePoint& point : points) {
        body += svg_link(point.result,
                         fmt::format("{}: {:.4g} TFLOP/s", run.results[point.result].problem, point.teraflops),
                         svg_dot(x(point.intensity), y(point.teraflops), point.is_ours));
    }
    return svg_frame(450, "Roofline", body);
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
