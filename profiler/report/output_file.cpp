#include "report/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "cli/words.hpp"

namespace ck::profiler {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const std::string& path, int cause = errno) {
    invalid("cannot write {}: {}", path, std::strerror(cause));
}

/// Where writing to the path would write, even through a link to a file that does not exist yet.
fs::path resolved(const std::string& path) {
    constexpr int max_links = 40;
    std::error_code ignored;
    fs::path place = fs::absolute(path, ignored);
    for (int links = 0; links < max_links && fs::is_symlink(place, ignored); ++links)
        place = place.parent_path() / fs::read_symlink(place, ignored);
    const fs::path plain = fs::weakly_canonical(place, ignored);
    return plain.empty() ? place : plain;
}

/// A device or a pipe has nothing to lose, and must not be replaced.
bool is_stream(const std::string& path) {
    std::error_code ignored;
    return fs::is_other(fs::status(path, ignored));
}

bool is_same_file(const std::string& one, const std::string& other) {
    if (one.empty() || other.empty() || one == "-" || other == "-" || is_stream(one)) return false;
    std::error_code no_such_file;
    return fs::equivalent(one, other, no_such_file) || resolved(one) == resolved(other);
}

std::string without_spaces(std::string text) {
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    return text;
}

bool write_all(int file, std::string_view contents) {
    while (!contents.empty()) {
        const ssize_t written = ::write(file, contents.data(), contents.size());
        if (written < 0 && errno != EINTR) return false;
        contents.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return true;
}

/// Returns 0, or the cause of the failure.
int write_file(const fs::path& place, int flags, std::string_view contents) {
    const int file = open(place.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
    if (file < 0) return errno;
    // A full disk may show only when the data reaches it. A stream cannot be synchronised.
    const int cause = write_all(file, contents) && (fsync(file) == 0 || errno == EINVAL) ? 0 : errno;
    return close(file) != 0 && cause == 0 ? errno : cause;
}

}  // namespace

OutputFile::OutputFile(std::string path, const FileKind& kind) : path_(std::move(path)) {
    // Replacing that file would cut off all else that is printed.
    if (is_same_file(path_, "/dev/stdout")) path_ = "-";
    if (!wanted() || takes_standard_output() || is_stream(path_)) return;
    const fs::path place = resolved(path_);
    if (fs::is_directory(place)) fail_to_write(path_, EISDIR);
    if (access((place.parent_path() / ".").c_str(), W_OK) != 0) fail_to_write(path_);
    if (!fs::exists(place)) return;
    if (access(place.c_str(), R_OK | W_OK) != 0) fail_to_write(path_);

    std::string head(512, ' ');
    has_contents_ = std::ifstream(place).read(head.data(), std::ssize(head)).gcount() > 0;
    if (has_contents_ && without_spaces(head).find(without_spaces(std::string(kind.mark))) == std::string::npos)
        invalid("{} holds something other than {}; remove it, or choose another name", path_, kind.description);
}

void OutputFile::write(std::string_view contents) const {
    if (takes_standard_output()) return fmt::print("{}", contents);
    if (is_stream(path_)) {
        if (const int cause = write_file(path_, 0, contents); cause != 0) fail_to_write(path_, cause);
        return;
    }
    const fs::path place = resolved(path_);
    const fs::path draft = place.parent_path() / fmt::format(".ckProfiler-{:x}", std::random_device{}());
    int cause = write_file(draft, O_CREAT | O_EXCL, contents);
    std::error_code ignored;
    if (cause == 0 && fs::exists(place, ignored)) fs::permissions(draft, fs::status(place).permissions(), ignored);
    if (cause == 0 && std::rename(draft.c_str(), place.c_str()) != 0) cause = errno;
    if (cause == 0) return;
    fs::remove(draft, ignored);
    fail_to_write(path_, cause);
}

void require_distinct_files(const std::vector<std::string>& inputs, const std::vector<NamedPath>& outputs) {
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        for (const std::string& input : inputs) {
            if (is_same_file(output->path, input)) invalid("{} would overwrite the input {}", output->role, input);
        }
        for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
            if (is_same_file(output->path, earlier->path))
                invalid("{} and {} name the same file, {}", earlier->role, output->role, output->path);
        }
    }
}

void flush_standard_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_to_write("to standard output");
}

}  // namespace ck::profiler
