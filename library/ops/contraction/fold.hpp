// How the axes of a contraction are folded into those of a product.
#pragma once

#include <bitset>

#include "ops/contraction/axes.hpp"

namespace ck::detail::contraction {

struct Geometry;

using TensorSet = std::bitset<max_tensors>;

struct Fold {
    /// Each place along these is a group of a grouped GEMM.
    Axes groups;
    /// Of the contraction's batch, or the outer axes of M or of N, along which one operand repeats.
    Axes batch;
    Axes m, n, k;
    /// If so, `batch` has the outer axes of K, as the taps of a filter that covers its whole image.
    bool is_convolution = false;

    bool operator==(const Fold&) const = default;
};

/// One in which each list but `groups` is a single axis in all those tensors, if there is such a fold.
std::optional<Fold> fold_for(const Geometry& geometry, TensorSet kept);

}  // namespace ck::detail::contraction
