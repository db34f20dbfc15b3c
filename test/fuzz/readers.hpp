// Feeds any text to one of our parsers. libFuzzer looks for texts that break it, and the tests replay what it found.
#pragma once

#include <string>
#include <string_view>

namespace ck::test {

/// Each has a file of that name in inputs/, with a text on each line.
inline constexpr const char* reader_names[] = {"command_line", "workload", "signature", "tuning_file", "results"};

/// A parser may refuse with an Error. Any other exception, which includes a broken promise, is passed on.
void read_any_text(std::string_view reader, const std::string& text);

}  // namespace ck::test
