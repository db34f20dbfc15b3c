// The order of the kernels of a linear problem or a layer of experts, and their workspace, for every family.
#pragma once

#include <cmath>

#include "ops/linear/geometry.hpp"

namespace ck::detail::linear {

/// The small kernels of a back end. Those that take a type are for f16 and bf16.
struct Steps {
    void (*route)(const Routing&, const Device&, hipStream_t);
    void (*copy)(const RowCopy&, const Device&, hipStream_t);
    void (*quantise)(const Quantisation&, DataType, const Device&, hipStream_t);
    void (*combine)(const Combination&, DataType, const Device&, hipStream_t);
};

/// Hands out the parts of a workspace. Without one it only counts.
class Carver {
public:
    explicit Carver(void* workspace = nullptr) : workspace_(static_cast<std::byte*>(workspace)) {}

    template <class Item>
    Item* take(std::int64_t count) {
        if (count == 0) return nullptr;
        std::byte* const part = workspace_ == nullptr ? nullptr : workspace_ + used_;
        used_ += round_up(count * sizeof(Item), alignment);
        return reinterpret_cast<Item*>(part);
    }

    RowsRef take_rows(std::int64_t rows, int length, int element_bytes) {
        const std::int64_t ld = round_up(length, 16);
        return {take<std::byte>(rows * ld * element_bytes), ld, true};
    }

    std::size_t used() const { return used_; }

private:
    static constexpr int alignment = 256;
    std::byte* workspace_;
    std::size_t used_ = 0;
};

class Layer {
public:
    /// The family's kernel takes `tile_side` tokens at a time, from aligned rows.
    Layer(const Request& request, int tile_side, Carver& carver)
        : geometry_(layer_of(request)),
          device_(request.device),
          tile_side_(tile_side),
          first_(geometry_.products.front()),
          last_(geometry_.products.back()) {
        if (first_.experts > 0)
            first_.tiles = last_.tiles = carver.take<TileTable>(1 + first_.most_token_tiles(tile_side));
        const int x_bytes = size_of(geometry_.signature.a_compute);
        // A stride of 0 repeats a row, which TMA cannot.
        stages_x_ = geometry_.is_moe() || geometry_.linear.is_reordered || !first_.x.is_aligned || first_.x.ld == 0;
        if (stages_x_) first_.x = carver.take_rows(first_.m, first_.k, x_bytes);
        if (!geometry_.is_moe()) return;
        places_ = carver.take<int>(first_.m);
        last_.x = first_.out = carver.take_rows(first_.m, last_.k, 2);
        last_.out = x_bytes == 2 ? first_.x : carver.take_rows(first_.m, first_.k, 2);
        if (x_bytes == 2) return;
        last_.x = carver.take_rows(last_.m, last_.k, 1);
        for (Product* product : {&first_, &last_})
            product->x_scales = {carver.take<float>(std::int64_t{product->m} * product->blocks()), 1, product->m};
    }

    /// multiply(product, its number) launches the family's kernel.
    template <class Multiply>
    void launch(const Arguments& arguments, const Steps& steps, hipStream_t stream, Multiply multiply) {
        const auto pointer = [&](std::string_view role) { return pointer_named(geometry_, arguments, role); };
        const auto set_weights = [&](Product& product, std::string_view weights, std::string_view scales) {
            product.weights.data = pointer(weights);
            product.weight_scales = static_cast<const float*>(pointer(scales));
        };
        RowsRef x = geometry_.products.front().x, out = geometry_.products.back().out;
        x.data = const_cast<void*>(arguments.a);
        out.data = arguments.out;
        const DataType type = geometry_.signature.a[0].type;
        if (first_.experts > 0) {
            steps.route({static_cast<const int*>(pointer("ends")), static_cast<const int*>(pointer("ids")), places_,
                         first_.tiles, first_.m, first_.experts, tile_side_},
                        device_, stream);
        }
        if (!geometry_.is_moe()) {
            set_weights(first_, "b", "b_scales");
            first_.x_scales.data = static_cast<float*>(pointer("a_scales"));
            first_.bias = pointer("bias");
            first_.out = out;
            const auto* const order =
                geometry_.linear.is_reordered ? reinterpret_cast<const int*>(first_.matrix(1)) : nullptr;
            if (stages_x_) steps.copy({x, first_.x, first_.m, first_.k, size_of(type), order}, device_, stream);
            if (!stages_x_) first_.x = x;
            return multiply(first_, 0);
        }

        set_weights(first_, "up", "up_scales");
        set_weights(last_, "down", "down_scales");
        const auto tokens = static_cast<int>(geometry_.moe.tokens), topk = static_cast<int>(geometry_.moe.topk);
        const bool quantises = geometry_.kind() == Kind::block_scaled;
        if (quantises)
            steps.quantise({x, first_.x, first_.x_scales, tokens, first_.k, true, {places_, topk}}, type, device_,
                           stream);
        if (!quantises)
            steps.copy({x, first_.x, tokens, first_.k, size_of(type), nullptr, {places_, topk}}, device_, stream);
        multiply(first_, 0);
        if (quantises)
            steps.quantise({first_.out, last_.x, last_.x_scales, last_.m, last_.k, true}, type, device_, stream);
        multiply(last_, 1);
        steps.combine({last_.out, out, places_, static_cast<const float*>(pointer("factors")), tokens, topk, first_.k},
                      type, device_, stream);
    }

private:
    const LayerGeometry& geometry_;
    const Device& device_;
    int tile_side_;
    Product first_, last_;
    bool stages_x_;
    int* places_ = nullptr;
};

/// For cost models, which cannot see the routing: what to expect if rows choose their experts at random.
struct ExpectedLoad {
    double matrices = 1, token_tiles;

    ExpectedLoad(const Product& product, int tile_side) : token_tiles(ceil_div(product.m, tile_side)) {
        if (product.experts <= 1) return;
        const double mean = double(product.m) / product.experts, deviation = std::sqrt(mean);
        matrices = product.experts * (1 - std::pow(1 - 1.0 / product.experts, product.m));
        const double sure = std::floor(larger(mean - 4 * deviation, 0.0) / tile_side);
        token_tiles = matrices + product.experts * sure;
        for (double tiles = sure + 1; tiles * tile_side < mean + 4 * deviation; ++tiles)
            token_tiles +=
                product.experts * std::erfc((tiles * tile_side + 0.5 - mean) / (std::sqrt(2.0) * deviation)) / 2;
    }
};

/// Of one matrix.
inline double weight_bytes(const LayerGeometry& layer, const Product& product) {
    return layer.kind() == Kind::packed ? double(product.expert_bytes)
                                        : double(product.rows.count) * product.k * size_of(layer.weight_type());
}

}  // namespace ck::detail::linear
