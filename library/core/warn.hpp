#pragma once

#include <string>

namespace ck::detail {

void warn(const std::string& message);

}  // namespace ck::detail
