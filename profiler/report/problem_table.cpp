// Each way to sort has a hidden radio button, and each row holds its place under each in a CSS variable.
#include "report/problem_table.hpp"

#include <fmt/format.h>

#include <numeric>

#include "report/json.hpp"
#include "report/markup.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view table_style = R"(
.problems { display: flex; flex-direction: column }
.problems > header, .problems summary { display: grid; grid-template-columns: 3em minmax(0, 1fr) repeat(5, 5.6em); column-gap: 0.7em; align-items: baseline; text-align: right; font-variant-numeric: tabular-nums }
.problems > header { order: -1; position: sticky; top: 0; background: #fff; font-weight: 600; padding: 0.4em 0; white-space: nowrap }
.problems > header > :nth-child(2), summary code { text-align: left }
.problems label, summary { cursor: pointer }
.problems label + label { display: none }
input[name=sort] { position: fixed; top: 0; opacity: 0; pointer-events: none }
input[name=sort]:focus-visible ~ .problems > header { outline: 1px dotted }
details { border-top: 1px solid #dcdfe4; padding: 0.4em 0; scroll-margin-top: 2.5em }
details:target { background: #fff8dc }
summary:hover { background: #f4f5f7 }
table { border-collapse: collapse; margin: 0.5em 0 0.5em 3em; font-variant-numeric: tabular-nums }
th, td { padding: 0.1em 0.7em; text-align: right }
th:last-child, td:last-child { text-align: left }
tr.final { background: #eef3fb }
)";

using Figure = std::optional<double>;

Figure per_second(double amount, const Result& result) {
    const std::optional<double> seconds = seconds_of(result.best);
    return seconds && amount > 0 ? Figure(amount / *seconds) : std::nullopt;
}

struct FigureColumn {
    const char *key, *heading, *format;
    Figure (*figure)(const Result&);
};

constexpr FigureColumn figure_columns[] = {
    {"time", "&micro;s", "{:.2f}",
     [](const Result& one) { return seconds_of(one.best) ? Figure(*one.best->seconds * 1e6) : std::nullopt; }},
    {"rate", "TFLOP/s", "{:.4g}", [](const Result& one) { return per_second(one.flop / 1e12, one); }},
    {"bandwidth", "GB/s", "{:.1f}", [](const Result& one) { return per_second(one.bytes / 1e9, one); }},
    {"speedup", "Speed-up", "{:.2f}", [](const Result& one) { return one.speed_up(); }},
    {"count", "Count", "{:.0f}", [](const Result& one) { return Figure(static_cast<double>(one.count)); }}};

struct SortKey {
    std::string key, heading;
};

std::vector<SortKey> sort_keys() {
    std::vector<SortKey> keys{{"number", "#"}, {"problem", "Problem"}};
    for (const FigureColumn& column : figure_columns) keys.push_back({column.key, column.heading});
    return keys;
}

/// Gives each row its places when sorted up and down by `values`. Rows without a value come last in both.
template <class Value>
void add_places(std::string_view key, const std::vector<std::optional<Value>>& values,
                std::vector<std::string>& styles) {
    for (const bool is_up : {true, false}) {
        std::vector<std::size_t> rows(values.size());
        std::iota(rows.begin(), rows.end(), 0);
        std::ranges::stable_sort(rows, [&](std::size_t left, std::size_t right) {
            if (!values[left] || !values[right]) return values[left].has_value();
            return is_up ? values[left] < values[right] : values[right] < values[left];
        });
        for (std::size_t place = 0; place < rows.size(); ++place)
            styles[rows[place]] += fmt::format("--{}-{}:{};", key, is_up ? "up" : "down", place);
    }
}

std::vector<std::string> row_styles(const std::vector<Result>& results) {
    std::vector<std::string> styles(results.size());
    std::vector<Figure> figures;
    std::vector<std::optional<std::string_view>> problems;
    for (const Result& result : results) {
        figures.emplace_back(static_cast<double>(figures.size()));
        problems.emplace_back(result.problem);
    }
    add_places("number", figures, styles);
    add_places("problem", problems, styles);
    for (const FigureColumn& column : figure_columns) {
        std::ranges::transform(results, figures.begin(), column.figure);
        add_places(column.key, figures, styles);
    }
    return styles;
}

std::string timing_row(const Result& result, std::string_view role, std::string_view name, double seconds,
                       bool is_final) {
    return fmt::format("<tr{}><td>{}<td>{:.2f}<td>{}<td>{:.1f}<td><code>{}</code>\n", is_final ? " class=final" : "",
                       role, seconds * 1e6, result.flop > 0 ? fmt::format("{:.4g}", result.flop / seconds / 1e12) : "",
                       result.bytes / seconds / 1e9, escaped(name));
}

std::string ranking_table(const Result& result) {
    std::string rows;
    for (const auto& [role, finalist] :
         {std::pair{"best", result.best}, {"default", result.default_pick}, {"peer", result.peer}}) {
        if (finalist && finalist->seconds) rows += timing_row(result, role, finalist->name, *finalist->seconds, true);
    }
    int rank = 0;
    for (const InstanceResult* entry : result.ranking())
        rows += timing_row(result, std::to_string(++rank), entry->id, entry->seconds.value(), false);
    return rows.empty() ? "" : "<table><tr><th><th>&micro;s<th>TFLOP/s<th>GB/s<th>instance\n" + rows + "</table>";
}

std::string problem_row(const Result& result, std::size_t index, const std::string& style) {
    const bool is_ok = result.status == Status::ok;
    std::string cells = fmt::format("<span>{}</span><code>{}{}</code>", index + 1, escaped(result.problem),
                                    result.resumed ? " <i>(copied from an earlier run)</i>" : "");
    for (const FigureColumn& column : figure_columns) {
        const Figure figure = column.figure(result);
        cells += fmt::format("<span>{}</span>", figure ? fmt::format(fmt::runtime(column.format), *figure) : "&ndash;");
    }
    const std::string fault =
        fmt::format("<p class=bad>{}: {}</p>", escaped(to_string(result.status)), escaped(result.error));
    return fmt::format("<details id=p{} style=\"{}\"{}><summary>{}</summary>\n{}{}</details>\n", index, style,
                       is_ok ? "" : " open", cells, is_ok ? "" : fault, ranking_table(result));
}

}  // namespace

std::string problem_table(const std::vector<Result>& results) {
    std::string buttons, headings, rows;
    for (const auto& [key, heading] : sort_keys()) {
        buttons += fmt::format(R"(<input type=radio name=sort id={0}-up aria-label="{1}, ascending"{2}>)"
                               R"(<input type=radio name=sort id={0}-down aria-label="{1}, descending">)"
                               "\n",
                               key, heading, buttons.empty() ? " checked" : "");
        // One of the two is shown: that which reverses the order.
        headings += fmt::format("<span><label for={0}-up>{1}</label><label for={0}-down>{1} &#9652;</label></span>",
                                key, heading);
    }
    const std::vector<std::string> styles = row_styles(results);
    for (std::size_t i = 0; i < results.size(); ++i) rows += problem_row(results[i], i, styles[i]);
    return fmt::format("{}<div class=problems><header>{}</header>\n{}</div>\n", buttons, headings, rows);
}

std::string problem_table_style() {
    std::string style(table_style);
    for (const SortKey& column : sort_keys()) {
        style += fmt::format(R"(#{0}-up:checked ~ .problems details {{ order: var(--{0}-up) }}
#{0}-down:checked ~ .problems details {{ order: var(--{0}-down) }}
#{0}-up:checked ~ .problems [for={0}-up] {{ display: none }}
#{0}-up:checked ~ .problems [for={0}-down] {{ display: inline }}
#{0}-down:checked ~ .problems [for={0}-up]::after {{ content: " \25be" }}
)",
                             column.key);
    }
    return style;
}

}  // namespace ck::profiler
