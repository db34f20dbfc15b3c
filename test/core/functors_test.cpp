// Every functor and activation on the host, against its formula in f64.
#include <gtest/gtest.h>

#include <numbers>

#include "ck/epilogue/functors.hpp"
#include "core/activations.hpp"

namespace ck::test {
namespace {

using profiler::activated;
using profiler::Activation;

/// `formula` takes the sum and as many Ds as the functor does.
template <int Ds, class Functor, class Formula>
void expect_formula(const Functor& functor, Formula formula) {
    for (const float c : {-30.F, -4.F, -0.75F, 0.F, 0.01F, 2.5F, 9.F}) {
        constexpr float d0 = 0.625F, d1 = -1.5F;
        const auto apply = [&](float sum) {
            float result = 0;
            if constexpr (Ds == 0) functor(result, sum);
            if constexpr (Ds == 1) functor(result, sum, d0);
            if constexpr (Ds == 2) functor(result, sum, d0, d1);
            return result;
        };
        const double expected = formula(c, d0, d1);
        EXPECT_NEAR(apply(c), expected, 1e-6 * (1 + std::abs(expected))) << Functor::name << " of " << c;
        EXPECT_TRUE(std::isnan(apply(NAN))) << Functor::name;
    }
}

#define CK_FORMULA(value) \
    []([[maybe_unused]] double c, [[maybe_unused]] double d0, [[maybe_unused]] double d1) { return value; }

TEST(Functors, FollowTheirFormulasAndPassNan) {
    using namespace epilogue;
    using enum Activation;
    expect_formula<0>(PassThrough{}, CK_FORMULA(c));
    expect_formula<0>(Relu{}, CK_FORMULA(std::max(c, 0.0)));
    expect_formula<0>(TanH{}, CK_FORMULA(std::tanh(c)));
    expect_formula<0>(Sigmoid{}, CK_FORMULA(1 / (1 + std::exp(-c))));
    expect_formula<0>(Silu{}, CK_FORMULA(c / (1 + std::exp(-c))));
    expect_formula<0>(Gelu{}, CK_FORMULA(activated(gelu, c)));
    expect_formula<0>(FastGelu{}, CK_FORMULA(activated(fast_gelu, c)));
    expect_formula<0>(Scale(3), CK_FORMULA(3 * c));
    expect_formula<0>(Clamp(-1, 2), CK_FORMULA(std::clamp(c, -1.0, 2.0)));
    expect_formula<0>(ConvScale(2, 3, 5), CK_FORMULA(30 * c));
    expect_formula<0>(ConvInvscale(2, 3, 5), CK_FORMULA(c / 30));
    expect_formula<0>(ConvScaleRelu(2, -3, -5), CK_FORMULA(-5 * std::max(-6 * c, 0.0)));
    expect_formula<1>(Add{}, CK_FORMULA(c + d0));
    expect_formula<1>(Multiply{}, CK_FORMULA(c * d0));
    expect_formula<1>(AddRelu{}, CK_FORMULA(activated(relu, c + d0)));
    expect_formula<1>(AddSilu{}, CK_FORMULA(activated(silu, c + d0)));
    expect_formula<1>(AddFastGelu{}, CK_FORMULA(activated(fast_gelu, c + d0)));
    expect_formula<1>(AddClamp(-1, 2), CK_FORMULA(std::clamp(c + d0, -1.0, 2.0)));
    expect_formula<1>(ScaleAdd(3), CK_FORMULA(3 * c + d0));
    expect_formula<1>(Bilinear(3, 5), CK_FORMULA(3 * c + 5 * d0));
    expect_formula<1>(ConvScaleAdd(2, 3, 5), CK_FORMULA(5 * (6 * c + d0)));
    expect_formula<2>(AddAddFastGelu{}, CK_FORMULA(activated(fast_gelu, c + d0 + d1)));
    expect_formula<2>(AddReluAdd{}, CK_FORMULA(activated(relu, c + d0) + d1));
    expect_formula<2>(AddMultiply{}, CK_FORMULA((c + d0) * d1));
    expect_formula<2>(MultiplyAdd{}, CK_FORMULA(c * d0 + d1));
    expect_formula<2>(MultiplyMultiply{}, CK_FORMULA(c * d0 * d1));
    expect_formula<2>(ScaleAddScaleAddRelu(3, 5), CK_FORMULA(activated(relu, 3 * c + 5 * d0 + d1)));
}

#undef CK_FORMULA

TEST(Activations, EachAgreesWithTheReferenceOfItsName) {
    constexpr ActivationValues values{profiler::clamp_floor, profiler::clamp_ceiling, profiler::leaky_slope};
    for (int number = 1; number <= std::ssize(activation_names()); ++number) {
        const auto check = [&](auto activation) {
            const auto* const name = std::ranges::find(profiler::reference_activations, activation.name);
            ASSERT_NE(name, std::end(profiler::reference_activations)) << activation.name;
            for (int step = -4000; step <= 4000; ++step) {
                const float x = static_cast<float>(step) / 100;
                const double expected = activated(static_cast<Activation>(name - profiler::reference_activations), x);
                ASSERT_NEAR(activation.of(x, values), expected, 4e-7 * (1 + std::abs(expected)))
                    << *name << " of " << x;
            }
            EXPECT_TRUE(std::isnan(activation.of(float{NAN}, values))) << *name;
            EXPECT_GT(activation.of(float{INFINITY}, values), 0.99) << *name;
        };
        detail::with_activation(number, check, epilogue::activation::All{});
    }
}

TEST(Activations, GeluKeepsDigitsFarIntoItsTail) {
    for (const float x : {-3.F, -5.F, -6.5F, -8.F}) {
        const double expected = 0.5 * x * std::erfc(-x / std::numbers::sqrt2);
        EXPECT_NEAR(epilogue::activation::Gelu::of(x) / expected, 1, 0.005) << x;
    }
}

}  // namespace
}  // namespace ck::test
