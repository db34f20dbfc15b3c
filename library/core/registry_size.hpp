#pragma once

namespace ck::detail {

/// It only ever grows, and takes no lock.
int registry_size();

}  // namespace ck::detail
