// What is wrong with a contraction is named, what can stay in place is not copied, and a search finds its winner.
#include "../../examples/device_vector.hpp"
#include "ck/epilogue/functors.hpp"
#include "support/device_test.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

using enum DataType;

TEST(ContractionProblem, WhatDoesNotFitIsNamed) {
    const auto make = [](const ContractionShape& shape,
                         const Signature& signature = contraction_signature(f16, f16, f16)) {
        return [=] { make_contraction_problem(signature, shape); };
    };
    EXPECT_TRUE(fails_with("N has 7 axes", make({.n = {1, 1, 1, 1, 1, 1, 1}})));
    EXPECT_TRUE(fails_with("the lengths of K are 2,-1", make({.k = {2, -1}})));
    EXPECT_TRUE(fails_with("the strides of B are 1 but must be 2", make({.n = {2}, .k = {2}, .b = {{1}}})));
    EXPECT_TRUE(fails_with("its elements overlap", make({.m = {2}, .n = {2}, .out = {{1, 1}}})));
    EXPECT_TRUE(fails_with("A is too large", make({.m = {1 << 30, 1 << 30}, .k = {1 << 30}})));
    EXPECT_TRUE(fails_with("describes 1 D tensors", make({.ds = {{}}})));
    EXPECT_TRUE(fails_with("whole bytes", make({}, contraction_signature(f16, i4, f16))));
    EXPECT_TRUE(fails_with("is not a contraction", make({}, gemm_signature({}, {}, {}))));
    EXPECT_NE(why_no_instance(contraction_signature(f64, f64, i8)).find("no instance of gemm:a=f64"),
              std::string::npos);
}

TEST(ContractionProblem, AFusionsVectorsVaryAlongOneSide) {
    const Problem problem =
        make_contraction_problem(with_fusion(contraction_signature(f16, f16, f16), "row_scale+bias+residual"),
                                 {.batch = {2}, .m = {3, 4}, .n = {5, 6}, .k = {7}});
    const std::vector<TensorStorage>& ds = contraction_shape(problem).ds;
    EXPECT_EQ(ds[0].strides, (Sizes{0, 4, 1, 0, 0}));
    EXPECT_EQ(ds[1].strides, (Sizes{0, 0, 0, 6, 1}));
    EXPECT_EQ(ds[2].strides, (Sizes{360, 120, 30, 6, 1}));
}

class ContractionPlans : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }
};

TEST_F(ContractionPlans, CopyOnlyWhatTheyMust) {
    // A tensor of two such sides has 32 MiB, and what a product needs of its own is far less. A copy may win where it
    // costs little, so some have a short K.
    const auto fewest_copies = [](const ContractionShape& shape) {
        std::size_t bytes = any_workspace;
        const Problem problem = make_contraction_problem(contraction_signature(f16, f16, f16), shape);
        for (const Plan& plan : supported_plans(problem))
            bytes = std::min(bytes, Plan(plan.instance(), problem, {.split_k = 1}).workspace_bytes());
        return bytes >> 25;
    };
    const Sizes side{4, 1024}, interleaved{1 << 22, 1 << 10, 1 << 20, 1}, padded{1 << 23, 1 << 13, 1 << 11, 1};
    EXPECT_EQ(
        fewest_copies(
            {.m = side, .n = side, .k = side, .a = {{1024, 1, 1 << 22, 4096}}, .out = {{1024, 1, 1 << 23, 8192}}}),
        0);
    EXPECT_EQ(fewest_copies({.m = side, .n = side, .k = {16}, .out = {{1 << 22, 1, 1 << 20, 1024}}}), 0);
    EXPECT_EQ(fewest_copies({.m = side, .n = side, .k = {16}, .out = {interleaved}}), 0);
    EXPECT_EQ(fewest_copies({.m = side, .n = side, .k = side, .a = {padded}, .b = {padded}}), 0);
    EXPECT_EQ(fewest_copies({.m = side, .n = side, .k = side, .a = {{1 << 23, 1 << 13, 1 << 11, 2}}}), 1);
}

TEST_F(ContractionPlans, ADMayBeTheOutputThoughBothAreCopied) {
    // Two elements to each place, so that no axis of the output is contiguous.
    const TensorStorage spaced{{2, 12, 4}};
    const Problem problem = make_contraction_problem(contraction_signature(f32, f32, f32, "bilinear", {f32}),
                                                     {.m = {2}, .n = {2, 3}, .k = {1}, .out = spaced, .ds = {spaced}});
    const DeviceBuffer a = upload(std::vector{1.0F, 10.0F}), b = upload(std::vector<float>{1, 2, 3, 4, 5, 6});
    const DeviceBuffer out = upload(std::vector(23, 100.0F));
    Arguments arguments{
        .a = a.data(), .b = b.data(), .ds = {out.data()}, .out = out.data(), .epilogue = epilogue::Bilinear(2, 3)};
    const TimedPlan winner = find_fastest(problem, arguments, {.budget_seconds = 0.01});
    EXPECT_TRUE(fails_with("the workspace has 0 bytes", [&] { winner.plan.launch(arguments); }));
    run(problem, arguments);
    std::vector expected(23, 100.0F);
    for (int i = 0; i < 12; ++i) {
        const int column = i / 2;
        expected[2 * i] = 2.0F * (i % 2 == 0 ? 1 : 10) * (column + 1) + 300;
    }
    EXPECT_EQ(download<float>(out), expected);
    arguments.a = out.data();
    EXPECT_TRUE(fails_with("overlaps A", [&] { run(problem, arguments); }));
}

TEST_F(ContractionPlans, AScaleInF64NeedsItsFunctor) {
    const Problem problem = make_contraction_problem(contraction_signature(f64, f64, f64, "scale"), {.k = {2}});
    const DeviceBuffer a = upload(std::vector{1.0, 0x1p-20}), out = upload(std::vector<double>{NAN});
    Arguments arguments{.a = a.data(), .b = a.data(), .out = out.data()};
    EXPECT_TRUE(fails_with("epilogue scale has parameters", [&] { run(problem, arguments); }));
    arguments.epilogue = epilogue::Scale(3);
    run(problem, arguments);
    EXPECT_EQ(download<double>(out)[0], 3 + 0x3p-40);
}

}  // namespace
}  // namespace ck::test
