#pragma once

#include "ck/kernel/tiled/hot_loop_counts.hpp"

namespace ck {

/// Takes the fifteen parameters of detail::HotLoopCounts that follow the wave size.
template <index_t... Parameters>
struct BlockwiseGemmXdlops_pipeline_hotloop_inst : detail::HotLoopCounts<64, Parameters...> {
    static constexpr index_t C_MFMA_Inst_Num = detail::HotLoopCounts<64, Parameters...>::multiplications;
};

}  // namespace ck
