#pragma once

#include <vector>

#include "core/contender.hpp"

namespace ck::profiler {

/// Plain copies that read and write `bytes` in all. Like the bench, they rotate through more than twice the cache.
std::vector<Contender> copy_peers(double bytes);

}  // namespace ck::profiler
