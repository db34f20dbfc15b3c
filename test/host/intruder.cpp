// Loaded ahead of the library, as another runtime would be, on a file system without locks.
#include <cerrno>

extern "C" {

[[gnu::visibility("default")]] int hipGetDeviceCount(int* count) {
    *count = 0;
    return 0;
}

[[gnu::visibility("default")]] int flock(int /*file*/, int /*operation*/) {
    errno = ENOSYS;
    return -1;
}
}
