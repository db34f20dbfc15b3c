#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

namespace ck::profiler {

/// A one-line bar on standard error, shown only on a terminal and erased when it ends.
class Progress {
public:
    explicit Progress(std::size_t steps) : steps_(steps) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { erase(); }

    void begin_step(std::string_view label) {
        if (!visible_) return;
        constexpr std::size_t width = 20;
        const std::size_t filled = std::min(done_++ * width / steps_, width);
        fmt::print(stderr, "\r\033[K[{:#<{}}{:.<{}}] {:.55}", "", filled, "", width - filled, label);
    }

    static void erase() {
        if (isatty(STDERR_FILENO) != 0) std::fputs("\r\033[K", stderr);
    }

private:
    bool visible_ = isatty(STDERR_FILENO) != 0;
    std::size_t steps_;
    std::size_t done_ = 0;
};

}  // namespace ck::profiler
