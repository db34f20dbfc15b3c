#include "tuning/shared_file.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "ck/instances/detail/text.hpp"

namespace ck::detail {
namespace {

struct CloseFile {
    // Closing alone would leave it locked if another thread has forked meanwhile.
    void operator()(std::FILE* file) const {
        flock(fileno(file), LOCK_UN);
        std::fclose(file);
    }
};

/// The death of the process releases its lock too.
using File = std::unique_ptr<std::FILE, CloseFile>;

bool lock_file(const File& file, int kind) {
    while (flock(fileno(file.get()), kind) != 0) {
        if (errno != EINTR) return errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP;
    }
    return true;
}

}  // namespace

SharedFile::SharedFile(std::string path) : name_(std::move(path)) {
    std::error_code error;
    place_ = std::filesystem::absolute(name_, error);
    if (error) reject("cannot find ", name_, ": ", error.message());
}

std::string SharedFile::read() const {
    const File file(std::fopen(place_.c_str(), "re"));
    if (!file && errno == ENOENT) return {};
    // Such as /dev/zero, which would never end.
    if (std::error_code ignored; std::filesystem::is_character_file(place_, ignored)) return {};
    std::string contents;
    const bool is_open = file && lock_file(file, LOCK_SH);
    for (char block[1 << 14]; is_open && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;) {
        contents.append(block, std::fread(block, 1, sizeof(block), file.get()));
    }
    if (!is_open || std::ferror(file.get()) != 0) reject("cannot read ", name_, ": ", std::strerror(errno));
    return contents;
}

void SharedFile::append(const std::string& lines) const {
    const File file(std::fopen(place_.c_str(), "a+e"));
    if (!file || !lock_file(file, LOCK_EX)) reject("cannot write ", name_, ": ", std::strerror(errno));
    if (lines.empty()) return;
    // Without a buffer, nothing is left to be written when it closes.
    std::setvbuf(file.get(), nullptr, _IONBF, 0);
    const bool is_cut_off = std::fseek(file.get(), -1, SEEK_END) == 0 && std::fgetc(file.get()) != '\n';
    std::fseek(file.get(), 0, SEEK_END);
    const long old_size = std::ftell(file.get());
    if (std::fputs((is_cut_off ? '\n' + lines : lines).c_str(), file.get()) >= 0) return;
    const int cause = errno;
    const bool is_as_before = ftruncate(fileno(file.get()), old_size) == 0;
    reject("cannot write ", name_, ": ", std::strerror(cause), is_as_before ? "; it is unchanged" : "");
}

}  // namespace ck::detail
