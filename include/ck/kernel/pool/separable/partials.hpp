// What a thread keeps of several sums or maxima at once.
#pragma once

#include <climits>

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/pool/spec.hpp"

namespace ck::detail::separable {

/// The sum or the maximum of some taps.
template <class Spec, bool PropagatesNan, bool HasIndex = Spec::has_indices>
struct Partial {
    // Unlike adding +0, adding -0 changes nothing. A gradient that no window meets is +0.
    float value = Spec::is_max ? Spec::lowest : Spec::is_forward ? -0.0F : 0.0F;

    CK_DEVICE void take(const Partial& other) {
        if constexpr (!Spec::is_max) {
            value += other.value;
        } else {
            value = PropagatesNan ? larger_or_nan(value, other.value) : fmaxf(value, other.value);
        }
    }
    CK_DEVICE void take_later(const Partial& other) { take(other); }
};

/// The first of equal values wins, and the last NaN.
template <class Spec, bool PropagatesNan>
struct Partial<Spec, PropagatesNan, true> {
    float value = Spec::lowest;
    int index = INT_MAX;

    // NOLINTBEGIN(misc-redundant-expression): they are tests for NaN
    CK_DEVICE void take(const Partial& other) {
        bool wins = (other.value > value) | ((other.value == value) & (other.index < index));
        if (PropagatesNan) wins |= (other.value != other.value) & ((value == value) | (other.index > index));
        take_if(wins, other);
    }
    /// For a tap with a higher index than all before it.
    CK_DEVICE void take_later(const Partial& other) {
        take_if((other.value > value) | (PropagatesNan & (other.value != other.value)), other);
    }
    // NOLINTEND(misc-redundant-expression)

    CK_DEVICE void take_if(bool wins, const Partial& other) {
        value = wins ? other.value : value;
        index = wins ? other.index : index;
    }
};

template <class Spec, bool PropagatesNan, int Count>
struct alignas(16) FloatPartials {
    Partial<Spec, PropagatesNan> lanes[Count];

    template <class ElementAt>
    static CK_DEVICE FloatPartials of_taps(ElementAt element_at, [[maybe_unused]] int index) {
        FloatPartials taps;
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            taps.lanes[i].value = static_cast<float>(widen(element_at(i)));
            if constexpr (Spec::has_indices) taps.lanes[i].index = index;
        }
        return taps;
    }

    /// One lane of each of those.
    template <class Others>
    static CK_DEVICE FloatPartials across(const Others (&others)[Count], int lane) {
        FloatPartials result;
        CK_UNROLL
        for (int i = 0; i < Count; ++i) result.lanes[i] = others[i].lanes[lane];
        return result;
    }

    CK_DEVICE void take(const FloatPartials& other) {
        CK_UNROLL
        for (int i = 0; i < Count; ++i) lanes[i].take(other.lanes[i]);
    }
    CK_DEVICE void take_later(const FloatPartials& other) {
        CK_UNROLL
        for (int i = 0; i < Count; ++i) lanes[i].take_later(other.lanes[i]);
    }
    CK_DEVICE void scale(float factor) {
        CK_UNROLL
        for (auto& lane : lanes) lane.value *= factor;
    }
};

/// The same for maxima of 16-bit floats without their indices, which NVIDIA finds two at a time.
template <class Spec, bool PropagatesNan, int Count>
struct PairedPartials {
    using Lanes = Pack<typename Spec::Element, Count>;
    Lanes lanes;

    CK_DEVICE PairedPartials() : lanes(round_to_pack<Spec::type, Count>([](int) { return Spec::lowest; })) {}
    CK_DEVICE PairedPartials(const Lanes& given) : lanes(given) {}

    template <class ElementAt>
    static CK_DEVICE PairedPartials of_taps(ElementAt element_at, int) {
        return {Lanes::of(element_at)};
    }

    template <class Others>
    static CK_DEVICE PairedPartials across(const Others (&others)[Count], int lane) {
        return {Lanes::of([&](int i) { return others[i].lanes[lane]; })};
    }

    CK_DEVICE void take(const PairedPartials& other) {
        CK_UNROLL
        for (int i = 0; i < Count / 2; ++i)
            lanes.words[i] = larger_pair<Spec::type, PropagatesNan>(lanes.words[i], other.lanes.words[i]);
    }
    CK_DEVICE void take_later(const PairedPartials& other) { take(other); }
};

template <class Spec>
inline constexpr bool keeps_pairs =
    gpu::compiling_for<gpu::Architecture::nvidia> && Spec::is_max && !Spec::has_indices && size_of(Spec::type) == 2;

template <class Spec, bool PropagatesNan, int Count>
using Partials = std::conditional_t<keeps_pairs<Spec>, PairedPartials<Spec, PropagatesNan, Count>,
                                    FloatPartials<Spec, PropagatesNan, Count>>;

}  // namespace ck::detail::separable
