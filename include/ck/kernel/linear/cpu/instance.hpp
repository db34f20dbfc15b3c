// What the CPU kernels of the linear layer tell the library. Their host sides are in library/ops/linear/cpu.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/linear/packing.hpp"
#include "ck/kernel/linear/steps.hpp"

namespace ck::detail::cpu {

/// The tokens that share the work of widening a panel.
inline constexpr int linear_tile_tokens = 96;

}  // namespace ck::detail::cpu

#define CK_KERNEL_FILE "ck/kernel/linear/cpu/kernel.inl"
#define CK_KERNEL_SET LinearKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledLinear {
    Isa isa;
    /// A row of the activations as floats, in whole blocks and in the order in which the weights are widened.
    void (*widen_token)(const linear::Product&, int token, float* to);
    /// `x` has those of the tile.
    void (*multiply)(const linear::Product&, const float* x, linear::TokenTile, int panel);
};

struct CompiledQuantise {
    void (*run)(const linear::Quantisation&, std::int64_t row);
};

template <DataType From, DataType To>
void quantise_row(const linear::Quantisation& all, std::int64_t row) {
    const auto* const from = all.from.row<const element_t<From>>(row);
    const int span = all.by_blocks ? linear::block_depth : all.length;
    for (int first = 0; first < all.length; first += span) {
        const int end = smaller(first + span, all.length);
        // As integers, magnitudes keep their order and NaN is the largest.
        std::int32_t largest = 0;
        for (int i = first; i < end; ++i)
            largest = larger(largest, bit_cast<std::int32_t>(widen(from[i])) & 0x7fffffff);
        const float scale = linear::Quantisation::scale_for<To>(bit_cast<float>(largest)), factor = 1 / scale;
        all.scatter.for_each_place(row, [&](std::int64_t place) {
            *all.scales.at(place, first / span) = scale;
            auto* const to = all.to.row<element_t<To>>(place);
            for (int i = first; i < end; ++i) to[i] = linear::Quantisation::rounded<To>(widen(from[i]) * factor);
        });
    }
}

CK_API extern KernelFamily linear_family, pack_family, quantise_family;

template <class Spec>
struct LinearInstance {
    using Kernels = LinearKernels<Spec::config.isa>;
    using Types = linear::LinearSpec<Spec::x_type, Spec::weight_type, Spec::out_type>;
    static constexpr CompiledLinear kernel{Spec::config.isa, Kernels::template widen_token<Types>,
                                           Kernels::template multiply<Types>};
    static constexpr InstanceRecord record =
        make_record<Spec>(linear_family, &kernel, static_cast<int>(Spec::config.isa));
};

template <class Spec>
struct QuantiseInstance {
    static constexpr CompiledQuantise kernel{quantise_row<Spec::from, Spec::to>};
    static constexpr InstanceRecord record = make_record<Spec>(quantise_family, &kernel, 0);
};

template <class Spec>
struct PackInstance {
    static constexpr InstanceRecord record = make_record<Spec>(pack_family, nullptr, 0);
};

}  // namespace ck::detail::cpu
