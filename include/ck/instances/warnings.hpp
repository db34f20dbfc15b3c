#pragma once

#include <functional>
#include <string>

#include "ck/config.hpp"

namespace ck {

/// Hears of what the library skipped and went on without: a damaged line of a tuning file, an instance that failed.
using WarningHandler = std::function<void(const std::string& message)>;

/// Without a handler, warnings go to standard error. It is called by one thread at a time, and may not call the
/// library.
CK_API void set_warning_handler(WarningHandler handler);

}  // namespace ck
