#pragma once

#include <optional>

#include "ck/instances/conv.hpp"

namespace ck::profiler {

/// A convolution's tensor as vendor libraries describe it: N, the channels of all groups, and the spatial axes. For a
/// filter, the K of all groups and C.
struct JoinedTensor {
    Sizes lengths, strides;
};

/// Nothing if the groups do not follow one another along that axis.
inline std::optional<JoinedTensor> join_groups(std::int64_t groups, Sizes lengths, const Sizes& spatial,
                                               const TensorStorage& storage, int axis) {
    JoinedTensor joined{std::move(lengths), {storage.strides.begin() + 1, storage.strides.end()}};
    if (groups > 1 && joined.lengths[axis] == 1) joined.strides[axis] = storage.strides[0];
    if (groups > 1 && storage.strides[0] != joined.lengths[axis] * joined.strides[axis]) return std::nullopt;
    joined.lengths[axis] *= groups;
    joined.lengths.insert(joined.lengths.end(), spatial.begin(), spatial.end());
    return joined;
}

struct JoinedTensors {
    JoinedTensor x, w, y;
};

/// Nothing for a problem that is not a plain convolution of one type.
inline std::optional<JoinedTensors> plain_convolution(const Problem& problem) {
    const Signature& signature = problem.signature();
    const ConvShape& shape = conv_shape(problem);
    const auto x = join_groups(shape.groups, {shape.n, shape.c}, shape.input, shape.x, 1),
               w = join_groups(shape.groups, {shape.k, shape.c}, shape.filter.lengths, shape.w, 0),
               y = join_groups(shape.groups, {shape.n, shape.k}, shape.output, shape.y, 1);
    const DataType type = signature.a_compute;
    if (!x || !w || !y || shape.n == 0 || signature != conv_signature(signature.op, type, type, type))
        return std::nullopt;
    return JoinedTensors{*x, *w, *y};
}

}  // namespace ck::profiler
