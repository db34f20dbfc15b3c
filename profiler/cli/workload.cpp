#include "cli/workload.hpp"

#include <fmt/ranges.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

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

}  // namespace

std::vector<WorkloadLine> read_workload(std::istream& stream, const std::string& name) {
    std::vector<WorkloadLine> lines;
    int number = 0;
    for (std::string line; std::getline(stream, line);) {
        ++number;
        if (line.find('\0') != std::string::npos)
            invalid("{} is not UTF-8 text: line {} has a zero byte", name, number);
        // On any line, because files may have been joined.
        if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
        std::vector<std::string> words = split_words(line.substr(0, line.find('#')));
        if (!words.empty() && lower_case(std::filesystem::path(words[0]).filename()) == "ckprofiler") {
            words.erase(words.begin());
        }
        if (words.empty()) continue;
        lines.push_back({fmt::format("{}:{}", name, number), fmt::format("{}", fmt::join(words, " ")), words});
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
