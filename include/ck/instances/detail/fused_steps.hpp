// A fusion as kernels run it. One kernel serves them all, since it chooses once for each run of values.
#pragma once

#include <cstdint>

#include "ck/epilogue/fusion.hpp"

namespace ck::detail {

/// x = alpha * sum + bias; then each term in turn; then the activation. The terms are the first Ds.
///
/// As the functor of an instance, it stands for the plain signature and all its fusions.
struct FusedSteps {
    static constexpr const char* name = "pass_through";
    /// Where the bias lies among the Ds, if there is one.
    static constexpr int bias_slot = max_d_tensors - 1;

    enum class Form : std::uint8_t {
        plain,
        clamped,  // no terms, and the activation is a clamp to `values`, or none
        general,
    };

    /// A term is added, unless it has one of the first three.
    enum Trait : std::uint8_t {
        multiplies = 1,
        times_beta = 2,
        is_ignored = 4,
        is_f32 = 8,  // otherwise it has the type of the output
        is_column_major = 16,
        is_paired = 32,  // its rows are whole, aligned pairs
    };

    float alpha = 1, beta = 1;
    ActivationValues values{};
    std::uint32_t traits = 0;  // a byte for each term
    Form form = Form::plain;
    std::uint8_t terms = 0;
    std::uint8_t activation = 0;  // see with_activation
    bool has_bias = false;
    bool only_clamps = true;
    /// The only term has one value for each row, and the kernel may add it to the sums before all else.
    bool has_row_bias = false;

    CK_HOST_DEVICE constexpr bool has(int term, Trait trait) const { return (traits >> 8 * term & trait) != 0; }
    constexpr void set(int term, Trait trait) { traits |= std::uint32_t{trait} << 8 * term; }
    CK_HOST_DEVICE constexpr float factor_of(int term) const { return has(term, times_beta) ? beta : 1; }
};

}  // namespace ck::detail
