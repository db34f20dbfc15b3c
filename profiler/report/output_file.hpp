#pragma once

#include <cerrno>
#include <cstring>
#include <fstream>

#include "cli/words.hpp"

namespace ck::profiler {

/// Where results go: nowhere if the path is empty, and to standard output if it is -. A bad path is found before the
/// work starts, and an old file survives until there are results.
class OutputFile {
public:
    explicit OutputFile(std::string path) : path_(std::move(path)) {
        if (is_file() && !std::ofstream(path_, std::ios::app)) fail();
    }

    bool wanted() const { return !path_.empty(); }
    bool takes_standard_output() const { return path_ == "-"; }

    void write(const std::string& text) const {
        if (takes_standard_output()) fmt::print("{}", text);
        if (is_file() && !(std::ofstream(path_) << text << std::flush)) fail();
    }

private:
    bool is_file() const { return wanted() && !takes_standard_output(); }
    [[noreturn]] void fail() const { invalid("cannot write {}: {}", path_, std::strerror(errno)); }

    std::string path_;
};

}  // namespace ck::profiler
