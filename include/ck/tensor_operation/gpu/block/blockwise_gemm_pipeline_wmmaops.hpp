#pragma once

#include "ck/tensor_operation/gpu/block/hotloop_inst.hpp"

namespace ck {

/// Takes the fifteen parameters of detail::tiled::HotLoopCounts that follow the wave size.
template <index_t... Parameters>
struct BlockwiseGemmWmmaops_pipeline_hotloop_inst : detail::HotLoopCounts<32, Parameters...> {
    static constexpr index_t C_WMMA_Inst_Num = detail::HotLoopCounts<32, Parameters...>::multiplications;
};

}  // namespace ck
