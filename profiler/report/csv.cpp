#include "report/csv.hpp"

#include <fmt/ranges.h>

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

}  // namespace

std::string results_csv(std::span<const Result> results) {
    std::string text =
        "problem,status,error,flop,bytes,best,best_time_us,split_k,stream_k_blocks,tflops,gb_per_s,default,"
        "default_time_us,peer,peer_time_us,speed_up\n";
    for (const Result& result : results) {
        const Finalist best = result.best.value_or(Finalist{});
        const auto rate = [&](double amount) { return best.seconds ? number_cell(amount / *best.seconds) : ""; };
        const std::string knobs =
            best.knobs ? fmt::format("{},{}", best.knobs->split_k.value_or(1), best.knobs->stream_k_blocks.value_or(0))
                       : ",";
        text += fmt::format("{},{},{},{:.0f},{:.0f},{},{},{},{},{},{},{}\n", text_cell(result.problem),
                            to_string(result.status), text_cell(result.error), result.flop, result.bytes,
                            finalist_cells(result.best), knobs, rate(result.flop / 1e12), rate(result.bytes / 1e9),
                            finalist_cells(result.default_pick), finalist_cells(result.peer),
                            number_cell(result.speed_up()));
    }
    return text;
}

}  // namespace ck::profiler
