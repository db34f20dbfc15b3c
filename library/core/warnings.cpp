#include "ck/instances/warnings.hpp"

#include <cstdio>

#include "core/process_locks.hpp"
#include "core/warn.hpp"

namespace ck {
namespace {

WarningHandler& listener() {
    static auto* const handler = new WarningHandler;
    return *handler;
}

}  // namespace

void set_warning_handler(WarningHandler handler) {
    const std::lock_guard lock(detail::process_locks().warnings);
    listener() = std::move(handler);
}

void detail::warn(const std::string& message) {
    const std::lock_guard lock(detail::process_locks().warnings);
    if (listener()) return listener()(message);
    std::fprintf(stderr, "ck: %s\n", message.c_str());
}

}  // namespace ck
