#pragma once

#include "ck/instances/device.hpp"

namespace ck::detail {

/// Each back end has its own definition.
Device describe_device(int ordinal);

}  // namespace ck::detail
