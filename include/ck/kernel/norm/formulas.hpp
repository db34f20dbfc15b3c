// The formulas for single values. The CPU's kernels include them again, for their vectors.
#pragma once

#include <cmath>

#include "ck/epilogue/activations.hpp"
#include "ck/kernel/norm/params.hpp"

namespace ck::detail::norm {

template <class Real>
CK_DEVICE Real exponential(Real x) {
    return power_of_two(x * Real(log2_of_e));
}

template <class Real>
CK_DEVICE Real inverse(Real x) {
    return reciprocal(x);
}

template <class Real>
CK_DEVICE Real magnitude(Real x) {
    return std::fabs(x);
}

/// A NaN wins.
CK_DEVICE float greatest(float left, float right) { return larger_or_nan(left, right); }
CK_DEVICE double greatest(double left, double right) { return right > left || right != right ? right : left; }

/// The scale of a quantised row, which maps its largest magnitude to that of the type.
template <class Real>
CK_DEVICE Real scale_for(Real largest, DataType type) {
    constexpr Real least = Real(1e-4);
    return greatest(largest, least) / (type == DataType::i8 ? 127 : CK_FP8_FNUZ ? 240 : 448);
}

// In a namespace of their own, so that a call of another copy does not find these by its arguments.
namespace single {
#include "ck/kernel/norm/formulas.inl"
}
using namespace single;

}  // namespace ck::detail::norm
