// What the small kernels around a product receive.
#pragma once

#include "ck/kernel/linear/spec.hpp"

namespace ck::detail::linear {

/// Lists the token tiles, from `ends` or else from `ids`.
struct Routing {
    const int* ends;
    const int* ids;
    int* places;  // gets the row of each choice, or -1
    TileTable* tiles;
    int rows, experts, tile_side;
};

/// Row i goes to row i, or else to each row that `places` names for it.
struct Scatter {
    const int* places = nullptr;
    int copies = 1;

    template <class Act>
    CK_HOST_DEVICE void for_each_place(std::int64_t row, Act act) const {
        for (int copy = 0; copy < copies; ++copy) {
            const std::int64_t place = places == nullptr ? row : places[row * copies + copy];
            if (place >= 0) act(place);
        }
    }
};

/// Into aligned rows.
struct RowCopy {
    RowsRef from, to;
    int rows, length, element_bytes;
    const int* order = nullptr;  // the column that each place takes
    Scatter scatter{};

    /// The pack operator has spoiled the scales if one is out of range.
    CK_HOST_DEVICE int column_at(int place) const {
        return order == nullptr ? place : smaller(larger(order[place], 0), length - 1);
    }
};

struct Quantisation {
    RowsRef from, to;
    ScalesRef scales;
    int rows, length;
    bool by_blocks;
    Scatter scatter{};

    template <DataType To>
    static CK_HOST_DEVICE float scale_for(float largest) {
        return larger_or_nan(1e-4F, largest) / (To == DataType::i8 ? 127 : 448);
    }
    template <DataType To>
    static CK_HOST_DEVICE element_t<To> rounded(float quotient) {
        return narrow<To>(To == DataType::i8 ? std::rint(quotient) : quotient);
    }
};

/// Adds up each token's rows.
struct Combination {
    RowsRef from, to;
    const int* places;
    const float* factors;
    int tokens, topk, length;
};

}  // namespace ck::detail::linear
