#include "cli/workload.hpp"

#include <fmt/ranges.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "cli/miopen.hpp"
#include "cli/words.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// As in a shell, a word may be wrapped in either kind of quotes.
std::vector<std::string> split_words(const std::string& line) {
    std::istringstream stream(line);
    std::vector<std::string> words;
    while (!(stream >> std::ws).eof()) {
        const char quote = stream.peek() == '\'' ? '\'' : '"';
        stream >> std::quoted(words.emplace_back(), quote, '\0');
    }
    return words;
}

/// A line ends in LF, CR or both.
bool read_line(std::istream& stream, std::string& line) {
    line.clear();
    char letter = 0;
    while (stream.get(letter) && letter != '\n' && letter != '\r') line += letter;
    if (stream && letter == '\r' && stream.peek() == '\n') stream.get();
    return stream || !line.empty();
}

std::string without_comment(const std::string& line) {
    std::size_t start = line.find('#');
    // -# is one of MIOpenDriver's flags.
    while (start != std::string::npos && start > 0 && line[start - 1] == '-') start = line.find('#', start + 1);
    return line.substr(0, start);
}

bool is_program(const std::string& word, std::string_view name) {
    return lower_case(std::filesystem::path(word).stem()) == name;
}

void add_problems(std::vector<std::string> words, const std::string& where, std::vector<WorkloadLine>& lines) {
    if (!words.empty() && is_program(words[0], "ckprofiler")) words.erase(words.begin());
    if (words.empty()) return;
    const std::string text = fmt::format("{}", fmt::join(words, " "));
    const auto driver =
        std::ranges::find_if(words, [](const std::string& word) { return is_program(word, "miopendriver"); });
    if (driver == words.end()) {
        const bool is_other_log_line = text.find("MIOpen(") != std::string::npos || text.starts_with("MIOpen:");
        if (!is_other_log_line) lines.push_back({where, text, words});
        return;
    }
    try {
        for (const std::string& named : translate_miopen_line({driver + 1, words.end()})) {
            lines.push_back({where, text, split_words(named)});
        }
    } catch (const Error& error) {
        lines.push_back({where, text, {}, error.what()});
    }
}

}  // namespace

std::vector<WorkloadLine> read_workload(std::istream& stream, const std::string& name) {
    std::vector<WorkloadLine> lines;
    int number = 0;
    for (std::string line; read_line(stream, line);) {
        ++number;
        if (line.find('\0') != std::string::npos)
            invalid("{} is not UTF-8 text: line {} has a zero byte", name, number);
        // On any line, because files may have been joined.
        if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
        add_problems(split_words(without_comment(line)), fmt::format("{}:{}", name, number), lines);
    }
    if (stream.bad()) invalid("cannot read {}: {}", name, std::strerror(errno));
    return lines;
}

std::vector<WorkloadLine> read_workload_file(const std::string& path) {
    if (path == "-") return read_workload(std::cin, "standard input");
    std::ifstream file(path);
    if (!file) invalid("cannot read {}: {}", path, std::strerror(errno));
    return read_workload(file, path);
}

}  // namespace ck::profiler
