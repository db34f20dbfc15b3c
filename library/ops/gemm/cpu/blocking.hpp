// The size of the blocks that threads compute, from a model of what a block costs.
#pragma once

#include <cmath>

#include "ck/kernel/gemm/cpu/config.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail::cpu {

inline double block_cycles(const CompiledGemm& kernel, Extent block, std::int64_t k) {
    constexpr double multiply_adds_per_cycle = 2;  // vectors
    constexpr double packed_bytes_per_cycle = 8;
    const Config& config = kernel.config;
    const double words = static_cast<double>(k) * config.tile.k / kernel.slice_depth;
    const double vectors = std::ceil(1.0 * block.n * kernel.word_bytes / kernel.vector_bytes);
    // Without FMA there are two instructions for each product. Dot products load more for each.
    const double instructions = (config.isa == Isa::portable ? 2 : 1) * (config.method == Method::dots ? 1.6 : 1);
    const double multiplying = words * block.m * vectors * instructions / multiply_adds_per_cycle;
    const double packed_lines = block.m + block.n * (config.method == Method::dots ? 0.3 : 1);
    return multiplying + words * packed_lines * kernel.word_bytes / packed_bytes_per_cycle;
}

inline Extent largest_block(const CompiledGemm& kernel, std::int64_t k) {
    // A slice of B takes about half of L2: 1 MiB on processors with AVX-512, and often 512 KiB on the others.
    const int b_bytes = kernel.vector_bytes == 64 ? 512 << 10 : 256 << 10;
    constexpr int max_rows = 1152;  // bounds the sums that wait between slices
    const Tile tile = kernel.config.tile;
    // A short K leaves room for more columns, and so the output is written in longer runs.
    const auto widening =
        static_cast<int>(std::clamp<std::int64_t>(kernel.slice_depth / larger<std::int64_t>(k, 1), 1, 8));
    return {max_rows / tile.m * tile.m, larger(1, widening * b_bytes / (tile.n * tile.k * kernel.word_bytes)) * tile.n};
}

/// Large blocks pack least, but every thread needs an equal share.
inline Extent choose_block(const CompiledGemm& kernel, const GemmGeometry& gemm, int threads) {
    const Tile tile = kernel.config.tile;
    const std::int64_t tiles_down = ceil_div(gemm.m, tile.m), tiles_across = ceil_div(gemm.n, tile.n);
    const std::int64_t least_down = ceil_div(gemm.m, largest_block(kernel, gemm.k).m);
    const std::int64_t least_across = ceil_div(gemm.n, largest_block(kernel, gemm.k).n);

    Extent best{};
    double least_cycles = INFINITY;
    for (std::int64_t down = least_down; down < least_down + threads && down <= tiles_down; ++down) {
        for (std::int64_t across = least_across; across < least_across + threads && across <= tiles_across; ++across) {
            const Extent block{static_cast<int>(ceil_div(tiles_down, down)) * tile.m,
                               static_cast<int>(ceil_div(tiles_across, across)) * tile.n};
            const std::int64_t blocks = ceil_div(gemm.m, block.m) * ceil_div(gemm.n, block.n) * gemm.batch;
            const double cycles =
                double(ceil_div(blocks, threads)) * (block_cycles(kernel, block, gemm.k) + block.size() / 2.0);
            if (cycles < least_cycles) {
                best = block;
                least_cycles = cycles;
            }
        }
    }
    return best;
}

/// The group with the largest output sizes the blocks of all.
inline const GemmGeometry& largest_gemm(const Request& request) {
    const GemmGeometry* largest = &gemm_of(request);
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t) {
        if (double(gemm.m) * double(gemm.n) > double(largest->m) * double(largest->n)) largest = &gemm;
    });
    return *largest;
}

}  // namespace ck::detail::cpu
