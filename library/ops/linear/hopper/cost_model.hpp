// How long a product takes on the Hopper linear kernel.
#pragma once

#include "ck/kernel/linear/hopper/kernel.hpp"
#include "ops/linear/layer.hpp"

namespace ck::detail::linear {

/// The blocks of a cluster. At most one of the two is above 1.
struct Teamwork {
    int sharers = 1, slices = 1;

    int size() const { return sharers * slices; }
};

inline int panel_bytes_of(const LayerGeometry& layer, const Product& product) {
    return layer.kind() == Kind::packed ? BlockLayout{bits_of(layer.weight_type()), product.group_shift}.bytes()
                                        : panel_rows * hopper::step_bytes;
}

inline int columns_of(const HopperShape& shape, const Product& product, Teamwork team) {
    return ceil_div(product.rows.panels(), shape.panels * team.sharers);
}

inline double seconds_of(const HopperShape& shape, const LayerGeometry& layer, const Product& product, Teamwork team,
                         const Device& device) {
    const Extent tile = shape.config.tile;
    const ExpectedLoad load(product, tile.m);
    const double blocks = load.token_tiles * columns_of(shape, product, team) * team.size();
    // Clusters of more than two strand some multiprocessors.
    const double units = team.size() > 2 ? device.compute_units * 0.9 : device.compute_units;
    const double turns = std::ceil(blocks / units), steps = ceil_div(ceil_div(product.k, shape.depth), team.slices);
    const int panel_bytes = panel_bytes_of(layer, product);
    const double stage_bytes = shape.panels * panel_bytes + double(shape.weights_offset) / team.sharers;

    const double multiplying =
        double(tile.size()) * shape.x_boxes / 32 * (shape.kind == Kind::block_scaled ? 1.3 : 1.05);
    const double widening = shape.kind != Kind::packed ? 0 : tile.n * (layer.weight_type() == DataType::i4 ? 2.6 : 4.2);
    const double step_cycles = std::max({multiplying + 0.3 * widening, widening + 0.3 * multiplying, stage_bytes / 36});
    const double ending = 600 + tile.size() / 16.0 + (team.slices > 1 ? 1200 + tile.size() / 8.0 : 0);
    const double working = turns * (steps * step_cycles + ending) / device.clock_hz;
    const double moving =
        (load.matrices * weight_bytes(layer, product) + 2.0 * product.m * (product.k + product.rows.outputs())) /
        (0.9 * device.memory_bytes_per_second);
    return 2e-6 + larger(working, moving) + 0.15 * smaller(working, moving);
}

}  // namespace ck::detail::linear
