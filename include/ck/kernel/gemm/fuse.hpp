// The steps of a fusion on a run of values in registers. Each choice is made once for the whole run.
#pragma once

#include "ck/epilogue/activations.hpp"
#include "ck/instances/detail/fused_steps.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail::gpu {

/// Calls act(value, number of its pack, place in that).
template <int Count, int Width, class Act>
CK_DEVICE void for_each_value(Pack<float, Width> (&values)[Count], Act act) {
    CK_UNROLL
    for (int i = 0; i < Count * Width; ++i) act(values[i / Width].words[i % Width], i / Width, i % Width);
}

template <int Count, int Width, class Element>
CK_DEVICE void take_term(const FusedSteps& steps, int term, Pack<float, Width> (&values)[Count],
                         const Packs<Element, Width, Count>& ds) {
    if (steps.has(term, FusedSteps::multiplies)) {
        for_each_value(values, [&](float& x, int pack, int i) CK_INLINE_LAMBDA { x *= widen(ds.items[pack][i]); });
    } else {
        const float factor = steps.factor_of(term);
        for_each_value(values,
                       [&](float& x, int pack, int i) CK_INLINE_LAMBDA { x += factor * widen(ds.items[pack][i]); });
    }
}

/// All that follows the bias. load(an element of the wanted type, term) gives that term's Packs.
template <class OutElement, int Count, int Width, class Load>
CK_DEVICE void take_terms_and_activate(const FusedSteps& steps, Pack<float, Width> (&values)[Count], Load load) {
    CK_NO_UNROLL
    for (int term = 0; term < steps.terms; ++term) {
        if (!std::is_same_v<OutElement, float> && steps.has(term, FusedSteps::is_f32)) {
            take_term(steps, term, values, load(float{}, term));
        } else {
            take_term(steps, term, values, load(OutElement{}, term));
        }
    }
    const auto activate = [&](auto activation) CK_INLINE_LAMBDA {
        for_each_value(values, [&](float& x, int, int) CK_INLINE_LAMBDA { x = activation.of(x, steps.values); });
    };
    with_activation(steps.activation, activate, epilogue::activation::All{});
}

template <DataType Type, int Width>
CK_DEVICE auto rounded(const Pack<float, Width>& values) {
    return round_to_pack<Type, Width>([&](int i) { return values[i]; });
}

/// All that follows the bias, up to the rounded results.
template <DataType Type, int Count, int Width, class Load>
CK_DEVICE auto finish_fusion(const FusedSteps& steps, Pack<float, Width> (&values)[Count], Load load) {
    using Element = element_t<Type>;
    // Rounding keeps the order of values, so 16-bit ones can be clamped afterwards, two at a time.
    constexpr bool clamps_pairs = CK_BACKEND_CUDA && sizeof(Element) == 2 && Width > 1;
    const ActivationValues bounds = steps.values;
    if (steps.form == FusedSteps::Form::general) {
        take_terms_and_activate<Element>(steps, values, load);
    } else if (!clamps_pairs && steps.form == FusedSteps::Form::clamped) {
        for_each_value(values,
                       [&](float& x, int, int) CK_INLINE_LAMBDA { x = epilogue::activation::Clamp::of(x, bounds); });
    }
    Packs<Element, Width, Count> results;
    CK_UNROLL
    for (int i = 0; i < Count; ++i) results.items[i] = rounded<Type>(values[i]);
    if constexpr (clamps_pairs) {
        const auto bound_each = [&](float bound, auto choose) CK_INLINE_LAMBDA {
            CK_UNROLL
            for (int i = 0; i < Count * Width / 2; ++i) {
                std::uint32_t& pair = results.items[i / (Width / 2)].words[i % (Width / 2)];
                pair = choose(pair, narrow_pair<Type>(bound, bound));
            }
        };
        if (steps.form == FusedSteps::Form::clamped) {
            bound_each(bounds.low, [](auto pair, auto low) { return larger_pair<Type, true>(pair, low); });
            if (bounds.high != INFINITY)
                bound_each(bounds.high, [](auto pair, auto high) { return smaller_pair<Type>(pair, high); });
        }
    }
    return results;
}

/// The bias of some neighbouring columns. A kernel loads it early, and keeps it for many rows.
template <class Output, int Width>
class Bias {
    using Sums = Pack<typename Output::Sum, Width>;
    using Values = Pack<typename Output::Out::Element, Width>;

public:
    /// Zeros if `first` is null.
    explicit CK_DEVICE Bias(const void* first) {
        if (Output::runs_fusions && first != nullptr)
            values_ = Values::load(as_global(static_cast<const std::byte*>(first)));
    }

    /// For a kernel that starts its sums from it, which costs nothing.
    CK_DEVICE Sums as_start(FusedSteps::Form form) const {
        return Sums::of([&](int i) { return form == FusedSteps::Form::plain ? 0 : widen(values_[i]); });
    }

    /// The first step of a fusion, alpha * sum + bias.
    CK_DEVICE Sums added_to(Sums sums, const FunctorBytes& epilogue) const {
        if constexpr (Output::runs_fusions) {
            const float alpha = epilogue.as<FusedSteps>().alpha;
            CK_UNROLL
            for (int i = 0; i < Width; ++i) sums.words[i] = alpha * sums[i] + widen(values_[i]);
        }
        return sums;
    }

private:
    Values values_{};
};

template <class Output>
CK_DEVICE bool has_bias(const FunctorBytes& epilogue) {
    return Output::runs_fusions && epilogue.as<FusedSteps>().has_bias;
}

}  // namespace ck::detail::gpu
