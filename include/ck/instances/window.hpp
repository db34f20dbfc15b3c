#pragma once

#include "ck/instances/tensor_storage.hpp"

namespace ck {

/// A window that slides over one to three spatial axes. Along each, tap t of output p reads the input at
/// p * stride + t * dilation - left pad. Each list has a value for each axis.
struct Window {
    Sizes lengths{};
    Sizes strides{};     // if there are none, 1
    Sizes dilations{};   // if there are none, 1
    Sizes left_pads{};   // if there are none, 0
    Sizes right_pads{};  // if there are none, as on the left
};

}  // namespace ck
