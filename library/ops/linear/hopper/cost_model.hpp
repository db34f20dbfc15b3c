// How long a product takes on the Hopper linear kernel.
#pragma once

#include "ck/kernel/linear/hopper/kernel.hpp"
#include "ops/gemm/hopper/resident_clusters.hpp"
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

/// In cycles of one multiprocessor, for one block. The factors are fitted to timings of every tile and split.
inline double step_cycles(const HopperShape& shape, const LayerGeometry& layer, const Product& product, Teamwork team) {
    const Extent tile = shape.config.tile;
    const double promoting = shape.kind != Kind::block_scaled ? 1 : shape.weights_lead ? 2.1 : 1.45;
    const double multiplying = promoting * tile.size() * shape.x_boxes / 36;
    const double widening =
        shape.kind != Kind::packed ? 0 : shape.panels * (layer.weight_type() == DataType::i4 ? 260 : 370);
    const double tokens = smaller(tile.m, product.m) * shape.x_boxes * hopper::step_bytes;
    const double loading = (shape.panels * panel_bytes_of(layer, product) + tokens / team.sharers) / 48;
    // Sharing also saves power, which is what limits a long product.
    return larger(larger(multiplying, widening) + 0.38 * smaller(multiplying, widening), loading) + 0.03 * loading;
}

inline double seconds_of(const CompiledHopper& compiled, const LayerGeometry& layer, const Product& product,
                         Teamwork team, const Device& device) {
    const HopperShape& shape = compiled.shape;
    const HopperConfig& config = shape.config;
    const ExpectedLoad load(product, config.tile.m);
    const double blocks = load.token_tiles * columns_of(shape, product, team) * team.size();
    const double at_once = hopper::resident_clusters(compiled.kernel, team.size(), device, config.blocks) * team.size();
    const double steps = ceil_div(ceil_div(product.k, shape.depth), team.slices),
                 step = step_cycles(shape, layer, product, team);
    const double ending = 1300 + 0.1 * config.tile.size() + (team.slices > 1 ? 2500 + 0.15 * config.tile.size() : 0);
    const double bytes =
        load.matrices * weight_bytes(layer, product) + 2.0 * product.m * (product.k + product.rows.outputs());
    // Each on its own, since a last wave of few blocks leaves the memory idle.
    const auto wave = [&](double count) {
        if (count <= 0) return 0.0;
        const double neighbours = std::ceil(count * config.blocks / at_once);
        // Few warpgroups cannot hide each other's latency.
        const double working =
            (steps * (neighbours * step + 280 / (neighbours * config.groups)) + ending) / device.clock_hz;
        const double moving = bytes * count / blocks / (0.93 * device.memory_bytes_per_second);
        return std::pow(std::pow(working, 2.5) + std::pow(moving, 2.5), 0.4);
    };
    return 2e-6 + std::floor(blocks / at_once) * wave(at_once) + wave(std::fmod(blocks, at_once));
}

}  // namespace ck::detail::linear
