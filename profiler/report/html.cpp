#include "report/html.hpp"

#include "cli/words.hpp"
#include "report/charts.hpp"
#include "report/json.hpp"
#include "report/markup.hpp"
#include "report/spread.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view page_style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #30343b; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0 }
h2 { margin: 1.6em 0 0.2em }
p { margin: 0.3em 0 }
code { font-size: 13px; overflow-wrap: anywhere }
details { border-top: 1px solid #dcdfe4; padding: 0.4em 0 }
details:target { background: #fff8dc }
summary { cursor: pointer }
summary span { float: right; margin-left: 1em; font-variant-numeric: tabular-nums }
table { border-collapse: collapse; margin: 0.5em 0 0.5em 1em; font-variant-numeric: tabular-nums }
th, td { padding: 0.1em 0.7em; text-align: right }
th:last-child, td:last-child { text-align: left }
tr.final { background: #eef3fb }
.bad { color: #b3261e }
)";

std::string timing_row(const Result& result, std::string_view role, std::string_view name, double seconds,
                       bool is_final) {
    return fmt::format("<tr{}><td>{}<td>{:.2f}<td>{}<td>{:.1f}<td><code>{}</code>\n", is_final ? " class=final" : "",
                       role, seconds * 1e6, result.flop > 0 ? fmt::format("{:.4g}", result.flop / seconds / 1e12) : "",
                       result.bytes / seconds / 1e9, escaped(name));
}

std::string problem_details(const Result& result, std::size_t index) {
    const std::optional<double> best = seconds_of(result.best);
    std::string headline = best ? fmt::format("{:.2f} &micro;s", *best * 1e6) : "not timed";
    if (const auto speed_up = result.speed_up()) headline += fmt::format(", {:.2f}&times; the peer", *speed_up);
    if (result.count > 1) headline += fmt::format(", {} times in the workload", result.count);
    if (result.resumed) headline += ", copied from an earlier run";
    const bool is_ok = result.status == Status::ok;
    std::string rows;
    for (const auto& [role, finalist] :
         {std::pair{"best", result.best}, {"default", result.default_pick}, {"peer", result.peer}}) {
        if (finalist && finalist->seconds) rows += timing_row(result, role, finalist->name, *finalist->seconds, true);
    }
    int rank = 0;
    for (const InstanceResult* entry : result.ranking())
        rows += timing_row(result, std::to_string(++rank), entry->id, entry->seconds.value(), false);
    return fmt::format(
        "<details id=p{}{}><summary><span{}>{}</span><code>{}</code></summary>\n{}{}</details>\n", index,
        is_ok ? "" : " open", is_ok ? "" : " class=bad", is_ok ? headline : escaped(to_string(result.status)),
        escaped(result.problem), result.error.empty() ? "" : "<p class=bad>" + escaped(result.error) + "</p>",
        rows.empty() ? "" : "<table><tr><th><th>&micro;s<th>TFLOP/s<th>GB/s<th>instance\n" + rows + "</table>");
}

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
        "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n{2}",
        title, page_style, overview_paragraphs(run));
    if (!note.empty()) page += "<pre>" + escaped(note) + "</pre>\n";
    if (const std::string chart = roofline_chart(run); !chart.empty()) {
        page += fmt::format(
            "<h2>Roofline</h2>\n<p>The flat roof is the highest rate in these results.{} A point links to its "
            "problem.</p>\n{}",
            run.memory_bytes_per_second > 0
                ? fmt::format(" The slope is the device's nominal {:.0f} GB/s.", run.memory_bytes_per_second / 1e9)
                : "",
            chart);
    }
    const std::string chart = speed_up_chart(run);
    page += "<h2>Speed-up over the peer</h2>\n" +
            (chart.empty() ? "<p>No peer was timed; <code>--peer</code> adds one.</p>\n" : chart) +
            "<h2>Problems</h2>\n<p>The shaded rows were timed afresh, in alternation. The ranking below them is the "
            "search's.</p>\n";
    for (std::size_t i = 0; i < run.results.size(); ++i) page += problem_details(run.results[i], i);
    return page + "</html>\n";
}

std::string speed_up_image(const SavedRun& run) {
    std::string chart = speed_up_chart(run);
    if (chart.empty()) invalid("there is no speed-up to draw; profile with --peer");
    return chart;
}

}  // namespace ck::profiler
