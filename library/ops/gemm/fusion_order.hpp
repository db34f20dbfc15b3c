// The order in which a GPU kernel takes the Ds of a fusion.
#pragma once

#include <array>

#include "ck/epilogue/activations.hpp"
#include "ops/gemm/products.hpp"

namespace ck::detail {

/// A GPU's issue slots for one value. See with_activation for the number.
inline int activation_cost(int number) {
    const auto costs_of = []<class... Activations>(TypeList<Activations...>) {
        return std::array{0, Activations::cost...};
    };
    return costs_of(epilogue::activation::All{}).at(number);
}

/// Takes the bias out of the terms, since kernels have a faster way for it, and drops those that are ignored.
class FusionOrder {
public:
    /// repeats_one_row(i) says whether the kernel could read that D as a bias.
    template <class RepeatsOneRow>
    FusionOrder(const FusedSteps& given, RepeatsOneRow repeats_one_row) : steps(given) {
        if (given.form == FusedSteps::Form::plain) return;
        steps.traits = steps.terms = 0;
        // A kernel adds its bias first, so none may follow a product.
        bool may_be_bias = given.terms == 0 || !given.has(0, FusedSteps::multiplies);
        for (int i = 0; i < given.terms; ++i) {
            if (given.has(i, FusedSteps::is_ignored)) continue;
            constexpr unsigned not_of_a_bias = FusedSteps::is_f32 | FusedSteps::is_column_major;
            const unsigned traits = given.traits >> 8 * i & 0xff;
            if (may_be_bias && (traits & not_of_a_bias) == 0 && given.factor_of(i) == 1 && repeats_one_row(i)) {
                sources_[FusedSteps::bias_slot] = i;
                steps.has_bias = true;
                may_be_bias = false;
            } else {
                sources_[steps.terms] = i;
                steps.traits |= traits << 8 * steps.terms++;
            }
        }
        if (steps.terms == 0 && steps.only_clamps) steps.form = FusedSteps::Form::clamped;
    }

    /// The D of the problem that is in this slot.
    int source_of(int slot) const { return sources_[slot]; }

    /// `output` has the Ds in the problem's order.
    template <class Output>
    void arrange(Output& output) const {
        const Output given = output;
        for (std::size_t slot = 0; slot < max_d_tensors; ++slot) output.ds[slot] = given.ds[sources_[slot]];
        output.epilogue = FunctorBytes::of(steps);
    }

    FusedSteps steps;

private:
    std::array<int, max_d_tensors> sources_{};
};

/// True if that D passes the test in every product.
template <class Test>
bool in_each_gemm(const Request& request, int d, Test test) {
    bool passes = true;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t) { passes = passes && test(gemm.d_matrices[d]); });
    return passes;
}

/// One order serves all groups. A bias is read in vectors of `width`. Nothing if the kernel has a functor of its own.
inline std::optional<FusionOrder> fusion_order_of(const Request& request, int width) {
    if (!request.steps) return std::nullopt;
    return FusionOrder(*request.steps, [&](int d) {
        return in_each_gemm(request, d, [&](const MatrixGeometry& matrix) {
            return (matrix.ld == 0 || matrix.lines == 1) && matrix.line_length % width == 0 &&
                   has_aligned_lines(matrix, width * matrix.element_bytes);
        });
    });
}

inline void set_epilogue(OutputRef& output, const std::optional<FusionOrder>& order, const FunctorBytes& functor) {
    output.epilogue = functor;
    if (order) order->arrange(output);
}

}  // namespace ck::detail
