// Pooling along one axis: several neighbouring targets at once, on each of several lines.
#pragma once

#include <climits>

#include "ck/kernel/pool/staged/params.hpp"

namespace ck::detail::staged {

/// The sum or the maximum of some taps, which may come in any order.
template <class Spec, bool PropagatesNan, bool HasIndex = Spec::has_indices>
struct Reduced {
    // Unlike adding +0, adding -0 changes nothing. A gradient that no window meets is +0.
    float value = Spec::is_max ? Spec::lowest : Spec::is_forward ? -0.0F : 0.0F;

    static CK_DEVICE Reduced of(float tap, int /*index*/) { return {tap}; }

    CK_DEVICE void take(const Reduced& other) {
        if constexpr (!Spec::is_max) {
            value += other.value;
        } else {
            value = PropagatesNan ? larger_or_nan(value, other.value) : fmaxf(value, other.value);
        }
    }
};

/// The first of equal values wins, and the last NaN.
template <class Spec, bool PropagatesNan>
struct Reduced<Spec, PropagatesNan, true> {
    float value = Spec::lowest;
    int index = INT_MAX;

    static CK_DEVICE Reduced of(float tap, int index) {
        return {PropagatesNan ? tap : fmaxf(tap, Spec::lowest), index};
    }

    CK_DEVICE void take(const Reduced& other) {
        bool wins = (other.value > value) | ((other.value == value) & (other.index < index));
        // NOLINTNEXTLINE(misc-redundant-expression): they are tests for NaN
        if (PropagatesNan) wins |= (other.value != other.value) & ((value == value) | (other.index > index));
        value = wins ? other.value : value;
        index = wins ? other.index : index;
    }
};

/// A value for each line.
template <class Value, int Lines>
struct alignas(smaller(sizeof(Value) * Lines, std::size_t{16})) Abreast {
    Value lines[Lines];

    CK_DEVICE void take(const Abreast& other) {
        CK_UNROLL
        for (int line = 0; line < Lines; ++line) lines[line].take(other.lines[line]);
    }
};

/// True if `targets` neighbours have taps in common, which are then reduced once for all.
CK_HOST_DEVICE inline bool shares_taps(const AxisGeometry& axis, int targets) {
    return axis.stride == 1 && axis.dilation == 1 && axis.window >= targets - 1;
}

/// Fills in the results of the targets from `first` on. Sources outside `held` count for nothing, and load(i) gives
/// the i-th of the others.
template <bool IsForward, class Values, int Targets, class Load>
CK_DEVICE void reduce_lines(Values (&results)[Targets], const AxisWalk& axis, int first, Range held, Load load) {
    // The load has no condition, since a branch around it would cost more than it does.
    const auto last = static_cast<unsigned>(larger(held.size() - 1, 0));
    const auto take = [&](Values& into, int source, bool counts = true) {
        Values with_tap = into;
        with_tap.take(load(static_cast<int>(smaller(static_cast<unsigned>(source), last))));
        if (counts & (static_cast<unsigned>(source) < static_cast<unsigned>(held.size()))) into = with_tap;
    };
    if (shares_taps(axis, Targets)) {
        const int start = first - (IsForward ? axis.left_pad : axis.window - 1 - axis.left_pad) - held.first;
        Values before, after;
        CK_NO_UNROLL
        for (int i = Targets - 1; i < axis.window; i += 2) {
            take(before, start + i);
            take(before, start + i + 1, i + 1 < axis.window);
        }
        results[Targets - 1] = before;
        CK_UNROLL
        for (int target = Targets - 2; target >= 0; --target) {
            take(before, start + target);
            results[target] = before;
        }
        CK_UNROLL
        for (int target = 1; target < Targets; ++target) {
            take(after, start + axis.window + target - 1);
            results[target].take(after);
        }
    } else if constexpr (IsForward) {
        int source = axis.position(first, 0) - held.first;
        CK_NO_UNROLL
        for (int left = axis.window; left > 0; --left, source += axis.dilation) {
            CK_UNROLL
            for (int target = 0; target < Targets; ++target) take(results[target], source + target * axis.stride);
        }
    } else {
        // The last window that meets each target, and the tap with which it does.
        FastDivisor::Result lasts[Targets];
        CK_UNROLL
        for (int target = 0; target < Targets; ++target)
            lasts[target] = axis.by_stride.divide(first + target + axis.left_pad);
        CK_NO_UNROLL
        for (int taps = axis.window, back = held.first; taps > 0; taps -= axis.stride, ++back) {
            CK_UNROLL
            for (int target = 0; target < Targets; ++target)
                take(results[target], lasts[target].quotient - back, lasts[target].remainder < taps);
        }
    }
}

}  // namespace ck::detail::staged
