#pragma once

#include "ck/instances/tensor_storage.hpp"
#include "cli/words.hpp"

namespace ck::profiler {

/// For lengths in the order N, C, spatial.
inline Sizes packed_image_strides(const Sizes& lengths, bool channels_last) {
    Sizes strides(lengths.size());
    std::int64_t stride = 1;
    const auto step_over = [&](std::size_t axis) {
        strides[axis] = stride;
        if (axis > 0 && __builtin_mul_overflow(stride, lengths[axis], &stride)) invalid("the tensor is too large");
    };
    if (channels_last) step_over(1);
    for (std::size_t axis = lengths.size() - 1; axis > 1; --axis) step_over(axis);
    if (!channels_last) step_over(1);
    step_over(0);
    return strides;
}

}  // namespace ck::profiler
