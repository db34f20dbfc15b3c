#pragma once

#include "ck/kernel/tiled/hot_loop_counts.hpp"

namespace ck {

/// Takes the fifteen parameters of detail::HotLoopCounts that follow the wave size.
template <index_t... Parameters>
struct BlockwiseGemmWmmaops_pipeline_hotloop_inst : detail::HotLoopCounts<32, Parameters...> {
    static constexpr index_t C_WMMA_Inst_Num = detail::HotLoopCounts<32, Parameters...>::multiplications;
};

}  // namespace ck
