// What the tiled convolution takes from the tiled GEMM.
#pragma once

#include "ck/kernel/gemm/tiled/instance.hpp"
#include "ops/gemm/tiling.hpp"

namespace ck::detail::tiled {

Support require_room(const Request& request);
LaunchSetup set_up_gemm(const Request& request, const Knobs& knobs);
CacheRuns cache_runs(const CompiledGemm& kernel, const Device& device);

}  // namespace ck::detail::tiled
