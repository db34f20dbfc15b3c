// The compile-time descriptions of this folder's instances, and the run-time one of a product.
#pragma once

#include "ck/epilogue/activations.hpp"
#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/linear/packed.hpp"

namespace ck::detail::linear {

enum class Kind : std::uint8_t { dense, packed, block_scaled };

constexpr Kind kind_of(DataType activations, DataType weights) {
    return size_of(activations) == 1 ? Kind::block_scaled : activations == weights ? Kind::dense : Kind::packed;
}

constexpr Signature product_signature(DataType activations, DataType weights, DataType out) {
    Signature signature = strided_signature(Operator::linear, activations, out);
    signature.b.push_back({weights, Layout::strided});
    signature.b_compute = weights;
    return signature;
}

template <DataType Activations, DataType Weights, DataType Out>
struct LinearSpec {
    using Epilogue = epilogue::PassThrough;
    static constexpr DataType x_type = Activations, weight_type = Weights, out_type = Out;
    static constexpr Kind kind = kind_of(Activations, Weights);
    static constexpr Signature signature = product_signature(Activations, Weights, Out);
};

template <DataType From, DataType To>
struct QuantiseSpec {
    using Epilogue = epilogue::PassThrough;
    static constexpr DataType from = From, to = To;
    static constexpr Signature signature = strided_signature(Operator::quantise, From, To);
};

/// It runs once for a model, so one kernel reads all formats and types.
struct PackSpec {
    using Epilogue = epilogue::PassThrough;
    static constexpr Signature signature = strided_signature(Operator::pack, DataType::u8, DataType::u8);
};

using Gates = epilogue::activation::Unrolled;

/// A matrix whose rows have no gaps.
struct RowsRef {
    void* data = nullptr;
    std::int64_t ld = 0;
    bool is_aligned = false;  // each row, to 16 bytes

    template <class Element>
    CK_HOST_DEVICE Element* row(std::int64_t index) const {
        return static_cast<Element*>(data) + index * ld;
    }
};

struct ScalesRef {
    float* data = nullptr;
    std::int64_t row_stride = 0, group_stride = 0;

    CK_HOST_DEVICE float* at(std::int64_t row, int group) const {
        return data + row * row_stride + group * group_stride;
    }
};

/// Consecutive rows of the activations that meet one expert.
struct alignas(16) TokenTile {
    int expert, first, count;
};

/// In device memory, where the tiles follow it.
struct alignas(16) TileTable {
    int count;

    CK_HOST_DEVICE TokenTile& operator[](int index) { return reinterpret_cast<TokenTile*>(this + 1)[index]; }
};

struct Product {
    RowsRef x{}, weights{}, out{};
    std::int64_t expert_bytes = 0;  // from the weights of one to those of the next
    const void* bias = nullptr;
    ScalesRef x_scales{};
    const float* weight_scales = nullptr;
    TileTable* tiles = nullptr;  // if there are experts
    int m = 0, k = 0, experts = 0;
    Rows rows{};
    int gate = 0;  // its place in Gates, counted from 1
    int group_shift = 0;

    CK_HOST_DEVICE int blocks() const { return ceil_div(k, block_depth); }

    CK_HOST_DEVICE int token_tiles(int side) const { return tiles != nullptr ? tiles->count : ceil_div(m, side); }
    CK_HOST_DEVICE TokenTile token_tile(int index, int side) const {
        return tiles != nullptr ? (*tiles)[index] : TokenTile{0, index * side, smaller(side, m - index * side)};
    }
    /// Whatever the experts' sizes are.
    constexpr int most_token_tiles(int side) const {
        return experts == 0 ? ceil_div(m, side) : smaller(m, m / side + experts);
    }

    CK_HOST_DEVICE const std::byte* matrix(int expert) const {
        return static_cast<const std::byte*>(weights.data) + expert * expert_bytes;
    }
    template <class Element>
    CK_HOST_DEVICE const Element* weight_row(int expert, int row) const {
        return reinterpret_cast<const Element*>(matrix(expert)) + rows.source_of(row) * weights.ld;
    }
    CK_HOST_DEVICE const std::byte* panel(int expert, int index, BlockLayout layout) const {
        return matrix(expert) + std::int64_t{index} * blocks() * layout.bytes();
    }
    /// That of the first block. The others follow.
    CK_HOST_DEVICE const float* weight_scale(int expert, int row) const {
        const std::int64_t line =
            std::int64_t{expert} * ceil_div(rows.count, block_depth) + rows.source_of(row) / block_depth;
        return weight_scales + line * blocks();
    }

    template <DataType Out>
    CK_HOST_DEVICE float bias_of(int expert, int row) const {
        return widen(
            (static_cast<const element_t<Out>*>(bias) + std::int64_t{expert} * rows.count)[rows.source_of(row)]);
    }

    /// Writes the result that starts in `row`, if one does. sum_of(row) gives a finished sum.
    template <DataType Out, class SumOf>
    CK_HOST_DEVICE void write(int expert, int token, int row, SumOf sum_of) const {
        if (!rows.has(row) || (rows.is_gated && row / 8 % 2 == 1)) return;
        const auto biased = [&](int own) {
            return bias == nullptr ? sum_of(own) : sum_of(own) + bias_of<Out>(expert, own);
        };
        float value = biased(row);
        if (rows.is_gated) {
            const float partner = biased(row + 8);
            with_activation(gate, [&](auto activation) { value = activation.of(value) * partner; }, Gates{});
        }
        out.row<element_t<Out>>(token)[rows.output_of(row)] = narrow<Out>(value);
    }
};

}  // namespace ck::detail::linear
