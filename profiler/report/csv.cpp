#include "report/csv.hpp"

#include <fmt/ranges.h>

#include <fstream>

#include "cli/words.hpp"
#include "report/json.hpp"

namespace ck::profiler {
namespace {

/// A spreadsheet would run a cell that starts like a formula, quoted or not.
std::string text_cell(std::string_view text) {
    if (text.empty()) return {};
    std::string cell = std::string_view("=+-@\t\r").find(text[0]) == std::string_view::npos ? "\"" : "\"'";
    for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

std::string number_cell(std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : ""; }

std::string finalist_cells(const std::optional<Finalist>& finalist) {
    if (!finalist) return ",";
    return text_cell(finalist->name) + "," + (finalist->seconds ? number_cell(*finalist->seconds * 1e6) : "");
}

/// Of a row that worked, whose texts have no quotes in them.
std::vector<std::string> cells_of(const std::string& row) {
    std::vector<std::string> cells(1);
    bool is_quoted = false;
    for (const char letter : row) {
        if (letter == '"') {
            is_quoted = !is_quoted;
        } else if (letter == ',' && !is_quoted) {
            cells.emplace_back();
        } else if (letter != '\r') {
            cells.back() += letter;
        }
    }
    return cells;
}

/// A row's cells, by the names in the heading.
class SavedRow {
public:
    SavedRow(const std::vector<std::string>& heading, const std::string& row)
        : heading_(heading), cells_(cells_of(row)) {}

    std::string text(std::string_view column) const {
        const std::size_t place = std::ranges::find(heading_, column) - heading_.begin();
        return place < std::min(heading_.size(), cells_.size()) ? cells_[place] : "";
    }

    template <class Number>
    std::optional<Number> number(const std::string& column) const {
        return text(column).empty() ? std::nullopt : std::optional(parse_number<Number>(text(column), column));
    }

    std::optional<Finalist> finalist(const std::string& role) const {
        if (text(role).empty()) return std::nullopt;
        const std::optional<double> microseconds = number<double>(role + "_time_us");
        Finalist own{text(role), microseconds ? std::optional(*microseconds / 1e6) : std::nullopt};
        if (role == "best")
            own.knobs = {.split_k = number<int>("split_k"), .stream_k_blocks = number<int>("stream_k_blocks")};
        return own;
    }

    const std::string& first() const { return cells_[0]; }

private:
    const std::vector<std::string>& heading_;
    std::vector<std::string> cells_;
};

}  // namespace

std::vector<Result> read_results_csv(const std::string& path) {
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> heading = cells_of(line);
    std::vector<Result> results;
    while (std::getline(file, line)) {
        const SavedRow row(heading, line);
        if (row.text("status") != to_string(Status::ok)) continue;
        results.push_back({.problem = row.first(),
                           .flop = row.number<double>("flop").value_or(0),
                           .bytes = row.number<double>("bytes").value_or(0),
                           .best = row.finalist("best"),
                           .default_pick = row.finalist("default"),
                           .peer = row.finalist("peer"),
                           .timing = timing_named(row.text("timing")),
                           .count = row.number<std::int64_t>("count").value_or(1)});
    }
    return results;
}

std::string results_csv(std::span<const Result> results) {
    std::string text =
        "problem,status,error,flop,bytes,best,best_time_us,split_k,stream_k_blocks,tflops,gb_per_s,default,"
        "default_time_us,peer,peer_time_us,speed_up,timing,count,resumed\n";
    for (const Result& result : results) {
        const Finalist best = result.best.value_or(Finalist{});
        const auto rate = [&](double amount) { return best.seconds ? number_cell(amount / *best.seconds) : ""; };
        const std::string knobs =
            best.knobs ? fmt::format("{},{}", best.knobs->split_k.value_or(1), best.knobs->stream_k_blocks.value_or(0))
                       : ",";
        text += fmt::format("{},{},{},{:.0f},{:.0f},{},{},{},{},{},{},{},{},{},{}\n", text_cell(result.problem),
                            to_string(result.status), text_cell(result.error), result.flop, result.bytes,
                            finalist_cells(result.best), knobs, rate(result.flop / 1e12), rate(result.bytes / 1e9),
                            finalist_cells(result.default_pick), finalist_cells(result.peer),
                            number_cell(result.speed_up()), to_string(result.timing), result.count, result.resumed);
    }
    return text;
}

}  // namespace ck::profiler
