// What is wrong with a norm, a softmax, a reduction or an elementwise operator is named.
#include "ck/instances.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

using enum DataType;

TEST(NormProblem, BadAxesAreNamed) {
    const Signature softmax = softmax_signature(SoftmaxKind::plain, f16);
    EXPECT_TRUE(fails_with("rank 2 has no axis 2", [&] { make_softmax_problem(softmax, {{3, 4}, {2}}); }));
    EXPECT_TRUE(fails_with("has no axis -3", [&] { make_softmax_problem(softmax, {{3, 4}, {-3}}); }));
    EXPECT_TRUE(fails_with("name axis 1 twice", [&] { make_softmax_problem(softmax, {{3, 4}, {1, -1}}); }));
    EXPECT_TRUE(fails_with("at most 8", [&] { make_softmax_problem(softmax, {Sizes(9, 1), {0}}); }));
    EXPECT_TRUE(fails_with("parameter axes are 5",
                           [] { make_norm_problem(norm_signature(NormKind::rms, f16), {{3, 4}, {1}, {5}}); }));
    EXPECT_TRUE(
        fails_with("hold no element", [] { make_reduce_problem(reduce_signature("max", f16, f16), {{3, 0}, {1}}); }));
    EXPECT_TRUE(fails_with("must divide the 10 channels", [] { group_norm_shape({2, 10}, 1, 4); }));
    EXPECT_EQ(softmax_shape(make_softmax_problem(softmax, {{3, 4, 5}, {-1, 0}})).axes, (Sizes{0, 2}));
}

TEST(NormProblem, TensorsAndNamesThatDoNotFitAreNamed) {
    const auto make = [](NormKind kind, const NormShape& shape) {
        make_norm_problem(norm_signature(kind, f16), shape);
    };
    EXPECT_TRUE(fails_with("neither a mean", [&] { make(NormKind::rms, {.lengths = {4}, .mean = f32}); }));
    EXPECT_TRUE(fails_with("weight is bf16", [&] { make(NormKind::rms, {.lengths = {4}, .weight = bf16}); }));
    EXPECT_TRUE(fails_with("needs running", [&] { make(NormKind::centred, {.lengths = {4}, .uses_running = true}); }));
    EXPECT_TRUE(fails_with("an i8 or f8 output", [&] { make(NormKind::rms, {.lengths = {4}, .has_scales = true}); }));
    EXPECT_TRUE(fails_with("unknown reduction 'median'",
                           [] { make_reduce_problem(reduce_signature("median", f16, f16), {{4}, {0}}); }));
    EXPECT_TRUE(fails_with("unknown function 'pow'", [] { elementwise_signature("pow", f16); }));
}

}  // namespace
}  // namespace ck::test
