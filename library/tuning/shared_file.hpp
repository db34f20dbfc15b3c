#pragma once

#include <filesystem>
#include <string>

namespace ck::detail {

/// A text file that several processes read and append to. Where the file system has no locks, it does without.
class SharedFile {
public:
    /// A relative path keeps its meaning if the process later changes its directory.
    explicit SharedFile(std::string path);

    /// As it was given.
    const std::string& name() const { return name_; }

    /// Empty if there is no such file.
    std::string read() const;

    /// `lines` end in a line break. They start on a fresh line even if the last writer died in the middle of one. If
    /// they do not all fit, none stays.
    void append(const std::string& lines) const;

private:
    std::string name_;
    std::filesystem::path place_;
};

}  // namespace ck::detail
