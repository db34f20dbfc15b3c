// Every file that ckProfiler writes, other than a tuning file, goes through this.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ck::profiler {

struct FileKind {
    std::string_view description;
    /// Such a file has this text near its start, apart from white space.
    std::string_view mark;
};

/// Where results go: nowhere if the path is empty, and to standard output if it is -.
class OutputFile {
public:
    /// Throws, before any work is done, if the file cannot be written or holds something of another kind.
    OutputFile(std::string path, const FileKind& kind);

    const std::string& path() const { return path_; }
    bool wanted() const { return !path_.empty(); }
    bool takes_standard_output() const { return path_ == "-"; }
    /// True if there is an earlier file of its kind, which writing would replace.
    bool has_contents() const { return has_contents_; }

    /// An old file is replaced only once the new one is whole.
    void write(std::string_view contents) const;

private:
    std::string path_;
    bool has_contents_ = false;
};

/// A path, with the option or the role that named it.
struct NamedPath {
    std::string role, path;
};

/// Throws if an output is the same file as an input or as another output, however each is spelt.
void require_distinct_files(const std::vector<std::string>& inputs, const std::vector<NamedPath>& outputs);

/// Throws if standard output did not take all that was printed.
void flush_standard_output();

}  // namespace ck::profiler
