// Launches the second pass of a split.
#pragma once

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/gemm/reduce_slots.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail::gpu {

/// Does nothing if no tile is shared.
template <class Target>
void launch_reduction(const KernelHandle& kernel, const GemmGeometry& gemm, const Device& device, const Target& output,
                      bool output_is_aligned, const SharedTiles& tiles, hipStream_t stream) {
    const WorkSplit& split = tiles.split;
    if (split.slots() == 0) return;
    const auto rows = static_cast<int>(smaller<std::int64_t>(tiles.tile.m, gemm.m));
    int lanes = reduce_threads;
    while (lanes > 16 && reduce_threads / lanes * slots_at_once < split.slots() / split.shared_tiles()) lanes /= 2;
    const int blocks_per_tile = ceil_div(rows * tiles.tile.n, lanes * reduce_width);
    const ReduceParams<Target> params{tiles, output, gemm.m, gemm.n, blocks_per_tile, lanes, output_is_aligned};
    launch(kernel, device, split.shared_tiles() * blocks_per_tile, &params, stream);
}

inline void launch_reduction(const KernelHandle& kernel, const Request& request, const OutputRef& output,
                             const SharedTiles& tiles, hipStream_t stream) {
    if (tiles.split.slots() == 0) return;
    const GemmGeometry& gemm = gemm_of(request);
    launch_reduction(kernel, gemm, request.device, output,
                     static_cast<bool>(require_output_vectors(gemm, reduce_width)), tiles, stream);
}

}  // namespace ck::detail::gpu
