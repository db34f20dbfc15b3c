// Launches the second pass of a split.
#pragma once

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/gemm/reduce_slots.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail::gpu {

/// `m` is the most rows that an output has.
inline ReduceGrid reduce_grid(const SharedTiles& tiles, std::int64_t m, bool output_is_aligned) {
    const auto rows = static_cast<int>(smaller<std::int64_t>(tiles.tile.m, m));
    int lanes = reduce_threads;
    while (lanes > 16 && reduce_threads / lanes * slots_at_once < tiles.split.slots() / tiles.split.shared_tiles())
        lanes /= 2;
    return {tiles, ceil_div(rows * tiles.tile.n, lanes * reduce_width), lanes, output_is_aligned};
}

/// Does nothing if no tile is shared.
template <class Target>
void launch_reduction(const KernelHandle& kernel, const GemmGeometry& gemm, const Device& device, const Target& output,
                      bool output_is_aligned, const SharedTiles& tiles, hipStream_t stream) {
    if (tiles.split.slots() == 0) return;
    const ReduceParams<Target> params{reduce_grid(tiles, gemm.m, output_is_aligned), output, gemm.m, gemm.n};
    launch(kernel, device, tiles.split.shared_tiles() * params.blocks_per_tile, &params, stream);
}

inline void launch_reduction(const KernelHandle& kernel, const Request& request, const OutputRef& output,
                             const SharedTiles& tiles, hipStream_t stream) {
    if (tiles.split.slots() == 0) return;
    const GemmGeometry& gemm = gemm_of(request);
    launch_reduction(kernel, gemm, request.device, output,
                     static_cast<bool>(require_output_vectors(gemm, reduce_width)), tiles, stream);
}

}  // namespace ck::detail::gpu
