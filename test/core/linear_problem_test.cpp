// What is wrong with a linear layer is named, and the search confirms its winners.
#include "core/bench.hpp"
#include "ops/linear/tasks.hpp"
#include "support/device_test.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

using enum DataType;

TEST(LinearProblem, WhatDoesNotFitIsNamed) {
    const auto make = [](DataType weights, const LinearShape& shape, FunctorName gate = {}) {
        return [=] { make_linear_problem(linear_signature(f16, weights, f16, gate), shape); };
    };
    EXPECT_TRUE(
        fails_with("128, which does not divide k = 192", make(i4, {.m = 1, .n = 8, .k = 192, .group_size = 128})));
    EXPECT_TRUE(fails_with("group_size is 96", make(i4, {.m = 1, .n = 8, .k = 192, .group_size = 96})));
    EXPECT_TRUE(fails_with("only packed weights", make(f16, {.m = 1, .n = 8, .k = 128, .group_size = 32})));
    EXPECT_TRUE(fails_with("must be even", make(f16, {.m = 1, .n = 7, .k = 8}, "silu")));
    EXPECT_TRUE(fails_with("the gate is 'relu'", make(f16, {.m = 1, .n = 8, .k = 8}, "relu")));
    EXPECT_TRUE(fails_with("experts is 1025", make(f16, {.m = 1, .n = 8, .k = 8, .experts = 1025})));
    EXPECT_TRUE(fails_with("the last must be 1", make(f16, {.m = 2, .n = 8, .k = 8, .a = {{1, 2}}})));
    EXPECT_TRUE(fails_with("past the limit", make(f16, {.m = 1 << 27, .n = 1 << 27, .k = 8})));
    EXPECT_TRUE(fails_with("has no meaning", make(bf16, {.m = 1, .n = 8, .k = 8})));
    EXPECT_TRUE(
        fails_with("tokens * topk", [] { make_moe_problem(moe_signature(f16, f16, f16), {1 << 27, 8, 2, 8, 8}); }));
    EXPECT_TRUE(
        fails_with("awq has no weights of i8", [] { make_pack_problem(pack_signature("awq", i8, f16, f16), {8, 8}); }));
    EXPECT_TRUE(
        fails_with("the format is 'gguf'", [] { make_pack_problem(pack_signature("gguf", i4, f16, f16), {8, 8}); }));
}

class LinearSearch : public DeviceTest {};

TEST_F(LinearSearch, FindsAWinnerThatIsRight) {
    if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    for (const profiler::SeededWeights& weights : {profiler::SeededWeights{bf16, bf16}, {i4, bf16}, {f8_ocp, f8_ocp}}) {
        const profiler::LayerSettings settings{weights, bf16, profiler::Activation::silu};
        for (const auto& task : {make_linear_task(settings, {.m = 40, .n = 256, .k = 1024, .experts = 3}),
                                 make_moe_task(settings, {30, 4, 2, 512, 256})}) {
            profiler::Bench bench(*task, {});
            testing::internal::CaptureStderr();
            const Plan winner = find_fastest(task->problem(), bench.arguments(), {.budget_seconds = 0.02}).plan;
            EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << task->line();
            EXPECT_EQ(bench.find_fault(profiler::make_contender(winner)), "") << task->line();
        }
    }
}

}  // namespace
}  // namespace ck::test
