#include "ck/instances/warnings.hpp"

#include <cstdio>
#include <mutex>

#include "warn.hpp"

namespace ck {
namespace {

struct Listener {
    std::mutex mutex;
    WarningHandler handler;
};

Listener& listener() {
    static Listener only;
    return only;
}

}  // namespace

void set_warning_handler(WarningHandler handler) {
    const std::lock_guard lock(listener().mutex);
    listener().handler = std::move(handler);
}

void detail::warn(const std::string& message) {
    const std::lock_guard lock(listener().mutex);
    if (listener().handler) return listener().handler(message);
    std::fprintf(stderr, "ck: %s\n", message.c_str());
}

}  // namespace ck
