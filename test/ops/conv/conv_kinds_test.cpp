// The kinds of layer that real models have beside wide, channels-last ones. Each must be right on every instance that
// accepts it, and none may be left to a fallback.
#include "support/conv_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using enum Operator;

struct Kind {
    const char* name;
    ConvShape shape;
};

const Window same_3x3{{3, 3}, {}, {}, {1, 1}};

const Kind kinds[] = {
    {"PointwiseOnPlanesOfWholeVectors", {1, 2, 24, 40, {4, 6}, {{1, 1}}}},
    {"PointwiseOnPlanesOfHalfVectors", {1, 2, 58, 20, {2, 14}, {{1, 1}}}},
    {"PointwiseOnOddPlanes", {1, 2, 21, 35, {7, 7}, {{1, 1}}}},
    {"PointwiseWithAStride", {1, 2, 16, 24, {7, 8}, {{1, 1}, {2, 2}}}},
    {"GroupsOf24", {2, 1, 24, 24, {5, 6}, same_3x3}},
    {"PatchEmbedding", {1, 2, 3, 16, {16, 16}, {{8, 8}, {8, 8}}}},
    {"FirstLayerWithALargeFilter", {1, 1, 3, 16, {15, 19}, {{11, 11}, {4, 4}, {}, {2, 2}}}},
    {"DepthwiseOn58Channels", {58, 2, 1, 1, {5, 9}, same_3x3}},
    {"DepthwiseOnAnOddCount", {13, 3, 1, 1, {9, 8}, {{5, 5}, {2, 2}, {}, {2, 2}}}},
    {"DepthwiseWithAMultiplier", {12, 2, 1, 3, {8, 9}, {{3, 3}, {2, 2}, {}, {1, 1}}}},
    {"DepthwiseWithAStrideAndADilation", {12, 1, 1, 1, {9, 50}, {{2, 4}, {1, 4}, {3, 6}, {2, 5}}}},
    {"Depthwise31x31", {8, 1, 1, 1, {4, 5}, {{31, 31}, {}, {}, {15, 15}}}},
    {"DepthwiseAlongARow", {12, 2, 1, 1, {40}, {{31}, {}, {}, {15}}}},
    {"DepthwiseDownAColumn", {12, 2, 1, 1, {14, 3}, {{11, 1}, {}, {}, {5, 0}}}},
    {"DepthwiseInThreeDimensions", {12, 1, 1, 1, {4, 5, 6}, {{3, 3, 3}, {2, 1, 1}, {}, {1, 1, 1}}}},
};

class ConvKinds : public DeviceTest, public testing::WithParamInterface<Kind> {
protected:
    template <class Check>
    static void in_each_form(DataType type, Check check) {
        for (const ConvLayout layout : {ConvLayout::nhwc, ConvLayout::nchw}) {
            for (const Operator op : conv_directions)
                check(ConvTask({op, type, type, stored_as(type), GetParam().shape, layout}));
        }
    }
};

TEST_P(ConvKinds, IsRight) {
    if (is_emulated()) GTEST_SKIP() << "the seeded problems cover the emulator, which would take minutes for these";
    for (const DataType type : {f16, tf32}) in_each_form(type, [](const ConvTask& task) { expect_correct(task); });
}

TEST_P(ConvKinds, HasAKernelThatIsMadeForIt) {
    in_each_form(f16, [](const ConvTask& task) {
        const std::vector<Plan> plans = required_plans(task);
        const bool is_depthwise = GetParam().shape.c == 1;
        EXPECT_TRUE(std::ranges::any_of(plans, [&](const Plan& plan) {
            return plan.caveat().empty() && (!is_depthwise || plan.instance().family() != "tiled");
        })) << task.line();
    });
}

INSTANTIATE_TEST_SUITE_P(, ConvKinds, testing::ValuesIn(kinds), [](const auto& kind) { return kind.param.name; });

class ConvLayouts : public DeviceTest {};

TEST_F(ConvLayouts, PointwiseNchwIsNotCopied) {
    if (CK_BACKEND_HIP) GTEST_SKIP() << "AMD's fast kernels take a copy";
    const ConvShape shape{1, 16, 64, 64, {32, 32}, {{1, 1}}};
    for (const Operator op : conv_directions) {
        const ConvTask task({.op = op, .shape = shape, .layout = ConvLayout::nchw});
        const std::size_t tensor_bytes = std::size_t{2} * 16 * 64 * 32 * 32;
        EXPECT_TRUE(std::ranges::any_of(required_plans(task, {.split_k = 1}), [&](const Plan& plan) {
            const std::string_view family = plan.instance().family();
            return family == "planar" || (family == "gather" && plan.workspace_bytes() < tensor_bytes);
        })) << task.line();
    }
}

TEST_F(ConvLayouts, ARequestForTf32MayRunInF32ButNotTheReverse) {
    if (is_emulated()) GTEST_SKIP() << "the emulated instances are not in the registry";
    const ConvShape shape{16, 1, 1, 1, {4, 4}, same_3x3};
    for (const Operator op : conv_directions) {
        const Problem loose = make_conv_problem(conv_signature(op, tf32, tf32, f32), shape),
                      exact = make_conv_problem(conv_signature(op, f32, f32, f32), shape);
        const std::vector<Instance> for_loose = find_instances(loose.signature());
        for (const Instance instance : find_instances(exact.signature())) {
            EXPECT_EQ(instance.signature().a_compute, f32) << instance.id();
            EXPECT_EQ(std::ranges::count(for_loose, instance), 1) << instance.id();
        }
        for (const Instance instance : for_loose) {
            EXPECT_TRUE(instance.serves(loose)) << instance.id();
            EXPECT_EQ(instance.serves(exact), instance.signature().a_compute == f32) << instance.id();
        }
    }
}

}  // namespace
}  // namespace ck::test
