// A text file that several processes read and append to.
#pragma once

#include <string>

namespace ck::detail {

/// Empty if there is no such file.
std::string read_under_lock(const std::string& path);

/// `lines` end in a line break. They start on a fresh line even if the last writer died in the middle of one.
void append_under_lock(const std::string& path, const std::string& lines);

}  // namespace ck::detail
