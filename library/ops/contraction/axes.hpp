// The axes of a contraction, each with its stride in every tensor.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ck/instances/signature.hpp"

namespace ck::detail::contraction {

/// Tensors are known by their place in ProblemData::tensors.
inline constexpr std::size_t of_a = 0, of_b = 1, of_out = 2, first_d = 3, max_tensors = first_d + max_d_tensors;

struct Axis {
    std::int64_t length = 1;
    /// 0 in a tensor that lacks the axis.
    std::array<std::int64_t, max_tensors> strides{};

    bool operator==(const Axis&) const = default;
};

/// The slowest first. None has a length of 1.
using Axes = std::vector<Axis>;

inline std::int64_t length_of(const Axes& axes) {
    std::int64_t length = 1;
    for (const Axis& axis : axes) length *= axis.length;
    return length;
}

inline bool continues(const Axis& slower, const Axis& faster, std::size_t tensor) {
    return slower.strides[tensor] == faster.strides[tensor] * faster.length;
}

/// That of the axes taken as one, if they lie so in the tensor.
inline std::optional<std::int64_t> stride_of(const Axes& axes, std::size_t tensor) {
    for (std::size_t i = 1; i < axes.size(); ++i) {
        if (!continues(axes[i - 1], axes[i], tensor)) return std::nullopt;
    }
    return axes.empty() ? 0 : axes.back().strides[tensor];
}

/// In elements, of the place with this number.
inline std::int64_t offset_of(const Axes& axes, std::int64_t place, std::size_t tensor) {
    std::int64_t offset = 0;
    for (auto axis = axes.rbegin(); axis != axes.rend(); place /= axis++->length)
        offset += place % axis->length * axis->strides[tensor];
    return offset;
}

/// What is left of a pointer's alignment at every place along the axes.
inline int alignment_along(const Axes& axes, std::size_t tensor, int alignment, int element_bytes) {
    std::int64_t bits = alignment;
    for (const Axis& axis : axes) bits |= axis.strides[tensor] * element_bytes;
    return static_cast<int>(bits & -bits);
}

}  // namespace ck::detail::contraction
