#include "locked_file.hpp"

#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "ck/instances/detail/text.hpp"

namespace ck::detail {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

/// Closing it, or the death of the process, releases the lock.
using File = std::unique_ptr<std::FILE, CloseFile>;

bool lock_file(const File& file, int kind) {
    while (flock(fileno(file.get()), kind) != 0) {
        if (errno != EINTR) return false;
    }
    return true;
}

}  // namespace

std::string read_under_lock(const std::string& path) {
    const File file(std::fopen(path.c_str(), "re"));
    if (!file && errno == ENOENT) return {};
    std::string contents;
    const bool is_open = file && lock_file(file, LOCK_SH);
    for (char block[1 << 14]; is_open && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;) {
        contents.append(block, std::fread(block, 1, sizeof(block), file.get()));
    }
    if (!is_open || std::ferror(file.get()) != 0) reject("cannot read ", path, ": ", std::strerror(errno));
    return contents;
}

void append_under_lock(const std::string& path, const std::string& lines) {
    const File file(std::fopen(path.c_str(), "a+e"));
    if (file && lock_file(file, LOCK_EX)) {
        const bool is_cut_off = std::fseek(file.get(), -1, SEEK_END) == 0 && std::fgetc(file.get()) != '\n';
        const std::string addition = is_cut_off ? '\n' + lines : lines;
        if (std::fseek(file.get(), 0, SEEK_END) == 0 && std::fputs(addition.c_str(), file.get()) >= 0 &&
            std::fflush(file.get()) == 0) {
            return;
        }
    }
    reject("cannot write ", path, ": ", std::strerror(errno));
}

}  // namespace ck::detail
