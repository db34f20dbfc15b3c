#include "cli/workload.hpp"

#include <fmt/ranges.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <utility>

#include "cli/words.hpp"
#include "replay/programs.hpp"

namespace ck::profiler {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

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

/// True if it ended in a backslash, which is then removed.
bool is_continued(std::string& line) {
    const std::size_t last = line.find_last_not_of(" \t");
    if (last == std::string::npos || line[last] != '\\') return false;
    line.resize(last);
    return true;
}

/// What a shell takes before a program's name: a prompt, and settings of the environment.
bool is_shell_prefix(const std::string& word) {
    const auto name_end =
        std::ranges::find_if(word, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    const bool is_setting = name_end != word.begin() && name_end != word.end() && *name_end == '=';
    return is_setting || word == "$" || word == "env" || word == "export";
}

bool is_program(std::string word, std::string_view name) {
    if (word.ends_with(':')) word.pop_back();
    return lower_case(std::filesystem::path(word).stem()) == name;
}

constexpr std::int64_t max_count = 1'000'000'000'000;

/// Takes --count N out of the words.
WorkloadLine counted(WorkloadLine line) {
    const auto flag = std::ranges::find(line.words, "--count", lower_case);
    if (flag == line.words.end()) return line;
    try {
        line.count = parse_number<std::int64_t>(flag + 1 == line.words.end() ? "" : flag[1], "--count");
        if (line.count < 1 || line.count > max_count) invalid("--count is {} but must be from 1 to 10^12", line.count);
        line.words.erase(flag, flag + 2);
        return line;
    } catch (const Error& error) {
        return {line.where, line.text, {}, error.what()};
    }
}

void add_problems(std::vector<std::string> words, const std::string& where, std::vector<WorkloadLine>& lines) {
    // A whole line in quotes, as a spreadsheet saves it.
    if (words.size() == 1) words = split_words(words[0]);
    words.erase(words.begin(), std::ranges::find_if_not(words, is_shell_prefix));
    if (!words.empty() && is_program(words[0], "ckprofiler")) words.erase(words.begin());
    if (words.empty() || replay::is_other_message(words)) return;
    const WorkloadLine line = counted({where, fmt::format("{}", fmt::join(words, " ")), words});
    const auto program = std::ranges::find_if(line.words, replay::names_program);
    if (program == line.words.end()) return lines.push_back(line);
    try {
        for (const std::string& named : replay::translate({program, line.words.end()}))
            lines.push_back({where, line.text, split_words(named), {}, line.count});
    } catch (const Error& error) {
        lines.push_back({where, line.text, {}, error.what(), line.count});
    }
}

}  // namespace

std::vector<std::string> split_words(const std::string& line) {
    std::istringstream stream(line);
    std::vector<std::string> words;
    while (!(stream >> std::ws).eof()) {
        const char quote = stream.peek() == '\'' ? '\'' : '"';
        stream >> std::quoted(words.emplace_back(), quote, '\0');
    }
    return words;
}

std::vector<WorkloadLine> read_pasted_line(std::vector<std::string> words) {
    std::vector<WorkloadLine> lines;
    add_problems(std::move(words), "", lines);
    return lines;
}

std::vector<WorkloadLine> read_workload(std::istream& stream, const std::string& name) {
    std::vector<WorkloadLine> lines;
    int number = 0, first_number = 1;
    std::string command;
    const auto end_command = [&] {
        add_problems(split_words(std::exchange(command, {})), fmt::format("{}:{}", name, first_number), lines);
        first_number = number + 1;
    };
    for (std::string line; read_line(stream, line);) {
        ++number;
        if (line.find('\0') != std::string::npos)
            invalid("{} is not UTF-8 text: line {} has a zero byte", name, number);
        // On any line, because files may have been joined.
        if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
        line = without_comment(line);
        const bool goes_on = is_continued(line);
        command += line;
        if (!goes_on) end_command();
    }
    end_command();
    if (stream.bad()) invalid("cannot read {}: {}", name, std::strerror(errno));
    return lines;
}

std::vector<WorkloadLine> read_workload_file(const std::string& path) {
    if (path == "-") return read_workload(std::cin, "standard input");
    std::ifstream file(path);
    if (!file) invalid("cannot read {}: {}", path, std::strerror(errno));
    return read_workload(file, path);
}

void merge_repeated_lines(std::vector<WorkloadLine>& lines) {
    std::map<std::vector<std::string>, std::size_t> places;
    std::vector<WorkloadLine> distinct;
    for (WorkloadLine& line : lines) {
        const auto [entry, is_new] =
            places.try_emplace(line.error.empty() ? line.words : std::vector{line.text}, distinct.size());
        if (is_new) {
            distinct.push_back(std::move(line));
        } else {
            distinct[entry->second].count += line.count;
        }
    }
    lines = std::move(distinct);
}

}  // namespace ck::profiler
