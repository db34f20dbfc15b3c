#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail::pool {

/// Something for each axis, the fastest first. In a channels-first tensor, each channel counts as an image.
template <class T>
struct Axes {
    T channel, column, row, image;
};

template <class T>
CK_HOST_DEVICE T offset_of(const Axes<T>& strides, const Axes<int>& at) {
    return at.channel * strides.channel + at.column * strides.column + at.row * strides.row + at.image * strides.image;
}

}  // namespace ck::detail::pool
