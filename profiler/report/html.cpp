#include "report/html.hpp"

#include "cli/words.hpp"
#include "report/charts.hpp"
#include "report/json.hpp"
#include "report/markup.hpp"
#include "report/problem_table.hpp"
#include "report/spread.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view page_style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #30343b; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0 }
h2 { margin: 1.6em 0 0.2em }
p { margin: 0.3em 0 }
code { font-size: 13px; overflow-wrap: anywhere }
.bad { color: #b3261e }
)";

std::string overview_paragraphs(const SavedRun& run) {
    std::string text = fmt::format("<p>{} of {} problems ran without a fault.</p>\n",
                                   std::ranges::count(run.results, Status::ok, &Result::status), run.results.size());
    if (const auto separated = std::ranges::count(run.results, Timing::separated, &Result::timing); separated > 0) {
        text += fmt::format("<p>{} of them were timed with a small kernel between launches.</p>\n", separated);
    } else {
        text += "<p>Launches were timed back to back.</p>\n";
    }
    for (const std::string& line : describe_ratios(run.results)) text += "<p>The " + line + ".</p>\n";
    return text;
}

}  // namespace

std::string report_page(const SavedRun& run, const std::string& note) {
    const std::string title = "ckProfiler" + (run.device.empty() ? "" : " on " + escaped(run.device));
    std::string page = fmt::format(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n"
        "<title>{0}</title>\n<style>{1}{3}</style>\n<h1>{0}</h1>\n{2}",
        title, page_style, overview_paragraphs(run), problem_table_style());
    if (!note.empty()) page += "<pre>" + escaped(note) + "</pre>\n";
    if (const std::string chart = roofline_chart(run); !chart.empty()) {
        page += fmt::format(
            "<h2>Roofline</h2>\n<p>The flat roof is the highest rate in these results.{} A point links to its "
            "problem. Where its name does not fit, it has only its number in the table.</p>\n{}",
            run.memory_bytes_per_second > 0
                ? fmt::format(" The slope is the device's nominal {:.0f} GB/s.", run.memory_bytes_per_second / 1e9)
                : "",
            chart);
    }
    if (const std::string chart = bandwidth_chart(run); !chart.empty()) {
        page += fmt::format(
            "<h2>Memory-bound operators</h2>\n<p>These only move data.{}</p>\n{}",
            run.memory_bytes_per_second > 0
                ? fmt::format(" The line is the device's nominal {:.0f} GB/s.", run.memory_bytes_per_second / 1e9)
                : "",
            chart);
    }
    const std::string chart = speed_up_chart(run);
    page += "<h2>Speed-up over the peer</h2>\n" +
            (chart.empty() ? "<p>No peer was timed; <code>--peer</code> adds one.</p>\n" : chart) +
            "<h2>Problems</h2>\n<p>A heading sorts by its column, and a row opens to its ranking. There, the shaded "
            "rows were timed afresh, in alternation, and the others in the search.</p>\n";
    return page + problem_table(run.results) + "</html>\n";
}

std::string speed_up_image(const SavedRun& run) {
    std::string chart = speed_up_chart(run);
    if (chart.empty()) invalid("there is no speed-up to draw; profile with --peer");
    return chart;
}

}  // namespace ck::profiler
