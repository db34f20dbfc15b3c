#pragma once

#include "ck_tile/builder/types.hpp"

namespace ck_tile::builder::test {

/// What a convolution computes.
struct ConvSignature {
    int spatial_dim;
    ConvDirection direction;
    GroupConvLayout layout;
    DataType data_type;
    ElementwiseOperation elementwise_operation;
};

}  // namespace ck_tile::builder::test
