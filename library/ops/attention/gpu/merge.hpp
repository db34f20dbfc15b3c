// Launches the second pass, if the keys were split.
#pragma once

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/attention/gpu/merge.hpp"

namespace ck::detail::attention {

inline void merge_splits(const gpu::KernelHandle& kernel, const Device& device, const Params& params,
                         hipStream_t stream) {
    if (params.grid.split_tiles() == 0) return;
    const int splits = params.grid.splits.divisor(), lanes = splits > 16 ? 8 : splits > 8 ? 4 : splits > 4 ? 2 : 1;
    const int row_threads = params.value_dim / Merged::columns * lanes,
              tile_blocks = ceil_div(params.grid.rows() * row_threads, kernel.threads);
    const MergeParams own{params, FastDivisor(lanes), FastDivisor(row_threads), FastDivisor(tile_blocks)};
    gpu::launch(kernel, device, smaller(params.grid.split_tiles(), (1 << 20) / tile_blocks) * tile_blocks, &own,
                stream);
}

}  // namespace ck::detail::attention
