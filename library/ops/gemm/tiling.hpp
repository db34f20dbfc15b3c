// A GEMM problem, grouped or not, counted in tiles. Host code that the GPU kernel families share.
#pragma once

#include "ck/kernel/schedule/tile_order.hpp"
#include "ck/kernel/schedule/work_split.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail {

/// The band height that makes `in_flight` tiles closest to a square. A `requested` height other than 0 comes first.
inline int choose_band(int requested, Extent tiles, Extent tile, int in_flight) {
    if (requested > 0) return smaller(requested, tiles.m);
    int band = 1;
    while (band < tiles.m && std::int64_t{band} * band * tile.m < std::int64_t{in_flight} * tile.n) ++band;
    // Equal bands, so that the last is not a sliver.
    return ceil_div(tiles.m, larger((tiles.m + band / 2) / band, 1));
}

/// The other functions here may be called only if this accepts.
inline Support require_countable_work(const Request& request, Tile tile) {
    double tiles = 0;
    std::int64_t deepest = 0;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t) {
        tiles += double(ceil_div(gemm.m, tile.m)) * double(ceil_div(gemm.n, tile.n)) * double(gemm.batch);
        deepest = larger(deepest, gemm.k);
    });
    if (tiles > max_units) return refuse("the problem has more than 2^28 tiles of this size; split the batch");
    if (deepest / tile.k >= max_units) return refuse("K is ", deepest, ", more than 2^28 steps of this tile; split it");
    return {};
}

inline Extent tiles_of(const GemmGeometry& gemm, Extent tile) {
    return {static_cast<int>(ceil_div(gemm.m, tile.m)), static_cast<int>(ceil_div(gemm.n, tile.n))};
}

struct Workload {
    int tiles = 0;
    int steps = 0;  // of a tile; the mean if the problem is grouped
    bool has_even_steps = true;
    int rows_in_tile = 0;                   // the most that hold part of an output
    double bytes = 0;                       // that must be read and written
    const GemmGeometry* largest = nullptr;  // the product with the most tiles
};

inline Workload workload_of(const Request& request, Tile tile) {
    Workload work;
    std::int64_t all_steps = 0;
    int most_tiles = -1;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t) {
        const int tiles = tiles_of(gemm, {tile.m, tile.n}).size() * static_cast<int>(gemm.batch);
        if (work.largest != nullptr && ceil_div(gemm.k, tile.k) != ceil_div(work.largest->k, tile.k))
            work.has_even_steps = false;
        if (tiles > most_tiles) work.largest = &gemm;
        most_tiles = larger(most_tiles, tiles);
        work.tiles += tiles;
        all_steps += tiles * larger<std::int64_t>(ceil_div(gemm.k, tile.k), 1);
        work.rows_in_tile = larger(work.rows_in_tile, static_cast<int>(smaller<std::int64_t>(gemm.m, tile.m)));
        work.bytes += bytes_moved(gemm);
    });
    work.steps = static_cast<int>(all_steps / larger(work.tiles, 1));
    return work;
}

/// The value of Knobs::tile_band. The tallest group decides it.
inline int settle_band(const Request& request, const Knobs& knobs, Extent tile, int in_flight) {
    int band = 1;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t) {
        band = larger(band, choose_band(knobs.tile_band, tiles_of(gemm, tile), tile, in_flight));
    });
    return band;
}

inline TileOrder order_of(const GemmGeometry& gemm, Extent tile, int band) {
    const Extent tiles = tiles_of(gemm, tile);
    return {tiles, static_cast<int>(gemm.batch), smaller(band, tiles.m)};
}

}  // namespace ck::detail
