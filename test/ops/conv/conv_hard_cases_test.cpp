// Convolutions that libraries are known to get wrong, on every instance that accepts them.
#include <cmath>

#include "support/conv_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using enum Operator;

class ConvHardCases : public DeviceTest {
protected:
    static void expect_correct_each_way(DataType type, const ConvShape& shape) {
        for (const Operator op : conv_directions) expect_correct(plain_conv(op, type, shape));
    }

    /// Calls check(result in C order) for each accepting instance. A is all ones but for a NaN in its first element.
    template <class Check>
    static void for_each_result(const ConvTask& task, bool has_nan, Check check) {
        profiler::Bench bench(task, {.fill = Fill::ones, .verify = false});
        Values a(bench.inputs()[0].spec().count(), 1);
        if (has_nan) a[0] = NAN;
        assign(bench.inputs()[0], a);
        for (const Plan& plan : required_plans(task)) {
            SCOPED_TRACE(plan.instance().id());
            bench.run(profiler::make_contender(plan));
            check(bench.outputs()[0].to_host());
        }
    }

    /// A NaN in the first pixel of the first channel stays within its own group and image.
    static void expect_nan_stays(Operator op, DataType type, const ConvShape& shape) {
        const ConvTask task = plain_conv(op, type, shape);
        const profiler::TensorSpec result = task.outputs()[0];
        const std::int64_t in_group =
            result.count() / result.lengths[0] / (op == conv_bwd_weight ? 1 : result.lengths[1]);
        for_each_result(task, true, [&](const Values& values) {
            const auto is_nan = [](double value) { return std::isnan(value); };
            EXPECT_TRUE(std::any_of(values.begin(), values.begin() + in_group, is_nan));
            EXPECT_TRUE(std::none_of(values.begin() + in_group, values.end(), is_nan));
        });
    }
};

TEST_F(ConvHardCases, StridedBackwardDataWritesWhatNoTapReaches) {
    const ConvShape shape{.n = 2, .c = 8, .k = 8, .input = {9, 9}, .filter = {{2, 2}, {3, 3}}};
    for_each_result(plain_conv(conv_bwd_data, f16, shape), false, [](const Values& dx) {
        for (std::size_t i = 0; i < dx.size(); ++i) ASSERT_EQ(dx[i], i % 3 == 2 || i / 9 % 3 == 2 ? 0 : 8) << i;
    });
    for (const std::int64_t groups : {1, 4}) {
        expect_correct(plain_conv(
            conv_bwd_data, f16,
            {.groups = groups, .n = 2, .c = 8, .k = 8, .input = {10, 10}, .filter = {{3, 3}, {2, 2}, {}, {1, 1}}}));
    }
}

TEST_F(ConvHardCases, AsymmetricPadding) {
    const ConvShape shape{.n = 1, .c = 4, .k = 4, .input = {6, 7}, .filter = {{4, 2}, {}, {}, {1, 0}, {2, 1}}};
    const ConvTask forward = plain_conv(conv_fwd, f32, shape);
    EXPECT_EQ(conv_shape(forward.problem()).output, (Sizes{6, 7}));
    for_each_result(forward, false, [](const Values& y) {
        EXPECT_EQ(y.front(), 24);
        EXPECT_EQ(y.back(), 8);
    });
    expect_correct_each_way(f32, shape);
}

TEST_F(ConvHardCases, Dilation) {
    for (const auto& [taps, dilation, output] : {std::array<std::int64_t, 3>{3, 3, 5}, {1, 4, 11}}) {
        const ConvShape shape{
            .n = 2, .c = 8, .k = 8, .input = {11, 11}, .filter = {{taps, taps}, {}, {dilation, dilation}}};
        EXPECT_EQ(conv_shape(plain_conv(conv_fwd, f16, shape).problem()).output, (Sizes{output, output}));
        expect_correct_each_way(f16, shape);
    }
}

TEST_F(ConvHardCases, OddChannelCounts) {
    for (const auto& [c, k] : {std::pair{3, 5}, {22, 13}, {6, 7}, {2, 6}}) {
        for (const Window& filter : {Window{{3, 3}, {2, 2}}, Window{{1, 1}}}) {
            const ConvShape shape{.n = 3, .c = c, .k = k, .input = {15, 17}, .filter = filter};
            expect_correct_each_way(f16, shape);
            expect_nan_stays(conv_fwd, f16, shape);
        }
    }
}

TEST_F(ConvHardCases, Depthwise) {
    // The emulator's tiles would take minutes for so many groups.
    const std::int64_t groups = is_emulated() ? 8 : 48, n = is_emulated() ? 1 : 4, side = is_emulated() ? 8 : 19;
    for (const DataType type : {f16, bf16}) {
        for (const auto& [k, stride] : {std::pair{1, 1}, {1, 2}, {2, 1}, {2, 2}}) {
            const ConvShape shape{.groups = groups,
                                  .n = n,
                                  .c = 1,
                                  .k = k,
                                  .input = {side, side},
                                  .filter = {{7, 7}, {stride, stride}, {}, {3, 3}}};
            expect_correct_each_way(type, shape);
            for (const Plan& plan : required_plans(plain_conv(conv_fwd, type, shape))) {
                const std::string_view family = plan.instance().family();
                EXPECT_EQ(plan.caveat().empty(), family == "depthwise" || family == "sliding") << plan.instance().id();
            }
        }
    }
}

TEST_F(ConvHardCases, NoGroupReadsAnother) {
    for (const std::int64_t channels : {1, 4, 8, 16}) {
        for (const Operator op : conv_directions)
            expect_nan_stays(op, f16,
                             {.groups = 8,
                              .n = 2,
                              .c = channels,
                              .k = channels,
                              .input = {5, 4},
                              .filter = {{3, 3}, {}, {}, {1, 1}}});
    }
}

TEST_F(ConvHardCases, ANanThatNoWindowReadsStaysOutOfTheWeightGradient) {
    // With a stride of 2 the last of 12 columns is left over.
    const ConvTask task = plain_conv(
        conv_bwd_weight, f16, {.groups = 8, .n = 1, .c = 1, .k = 1, .input = {3, 12}, .filter = {{3, 3}, {2, 2}}});
    profiler::Bench bench(task, {.fill = Fill::ones, .verify = false});
    Values x(bench.inputs()[1].spec().count(), 1);
    for (std::size_t i = 11; i < x.size(); i += 12) x[i] = NAN;
    assign(bench.inputs()[1], x);
    for (const Plan& plan : required_plans(task)) {
        bench.run(profiler::make_contender(plan));
        EXPECT_EQ(bench.outputs()[0].to_host(), Values(72, 5)) << plan.instance().id();
    }
}

TEST_F(ConvHardCases, ANanInACornerReachesOnlyTheTapsThatMeetIt) {
    constexpr std::int64_t n = 2, height = 9, channel = 5;
    const std::int64_t channels = is_emulated() ? 8 : 64;
    for (const std::int64_t width : is_emulated() ? Sizes{9} : Sizes{4, 9, 14, 62, 63, 64, 65, 130}) {
        for (const std::int64_t groups : {std::int64_t{1}, channels}) {
            const std::int64_t c = channels / groups;
            const ConvTask task =
                plain_conv(conv_bwd_weight, f16, {groups, n, c, c, {height, width}, {{3, 3}, {}, {}, {1, 1}}});
            for (const auto& [h, w] : {std::array<std::int64_t, 2>{0, 0}, {0, width - 1}, {height - 1, width - 1}}) {
                const Values dy(n * channels * height * width, 1);
                Values x(dy.size(), 0), dw(channels * c * 9, 0);
                // The axes are N, G, C, H, W and G, K, C, Y, X.
                x[((channels + channel) * height + h) * width + w] = NAN;
                for (std::int64_t i = 0; i < std::ssize(dw); ++i) {
                    const bool is_met = i / 3 % 3 != (h == 0 ? 2 : 0) && i % 3 != (w == 0 ? 2 : 0);
                    if (is_met && i / (9 * c * c) * c + i / 9 % c == channel) dw[i] = NAN;
                }
                expect_values(task, {dy, x}, {dw});
            }
        }
    }
}

TEST_F(ConvHardCases, ANanPassesThroughEachActivation) {
    for (const std::int64_t groups : {1, 8}) {
        for (const char* epilogue : {"bias_relu", "clamp", "bias_clamp"}) {
            const std::int64_t c = 8 / groups;
            const ConvTask task(
                {.shape = {groups, 1, c, c, {4, 4}, {{3, 3}}}, .epilogue = &profiler::find_epilogue(epilogue)});
            std::vector<Values> inputs;
            for (const profiler::TensorSpec& input : task.inputs()) inputs.emplace_back(input.count(), 1);
            std::ranges::fill(inputs[0], -1);
            inputs[0][0] = NAN;
            Values y(8 * 4, 0);
            for (std::int64_t k = 0; k < c; ++k) y[4 * k] = NAN;
            expect_values(task, inputs, {y});
        }
    }
}

TEST_F(ConvHardCases, OutputIsAView) {
    expect_correct(plain_conv(
        conv_fwd, f32,
        {.n = 1, .c = 4, .k = 4, .input = {12, 12}, .filter = {{3, 3}, {}, {}, {1, 1}}, .y = {{4, 960, 1, 80, 4}}}));
}

TEST_F(ConvHardCases, AnEmptyBatchGivesZeroWeightGradients) {
    expect_correct_each_way(f16, {.n = 0, .c = 8, .k = 8, .input = {5, 5}, .filter = {{3, 3}}});
}

TEST_F(ConvHardCases, StridesAndDilationsBeyondTheImage) {
    expect_correct_each_way(f16,
                            {.n = 2, .c = 8, .k = 8, .input = {4, 300}, .filter = {{3, 2}, {1 << 30, 11}, {1, 280}}});
}

TEST_F(ConvHardCases, FiltersAroundTheLongestWithOneBitForEachTap) {
    for (const std::int64_t taps : {30, 31})
        expect_correct_each_way(f16, {.n = 2, .c = 8, .k = 8, .input = {35}, .filter = {{taps}, {}, {}, {taps - 2}}});
}

TEST_F(ConvHardCases, AStepAlongKCarriesThroughEveryAxis) {
    expect_correct_each_way(
        f16, {.n = 9, .c = 24, .k = 8, .input = {3, 2, 3}, .filter = {{3, 2, 2}, {}, {1, 1, 2}, {1, 1, 1}}});
}

TEST_F(ConvHardCases, FiltersAndPixelsWithGaps) {
    expect_correct_each_way(f16, {.n = 2,
                                  .c = 8,
                                  .k = 8,
                                  .input = {4, 5},
                                  .filter = {{2, 2}},
                                  .w = {{0, 80, 1, 40, 16}},
                                  .y = {{0, 160, 1, 48, 8}}});
}

TEST_F(ConvHardCases, OnlyInstancesWithLongOffsetsTakeAnOperandPast2GiB) {
    const ConvTask task =
        plain_conv(conv_fwd, f16, {.n = 65, .c = 64, .k = 64, .input = {512, 512}, .filter = {{3, 3}}});
    for (const Plan& plan : required_plans(task)) {
        const std::string_view id = plan.instance().id();
        EXPECT_TRUE(plan.instance().family() != "tiled" || id.find("_v1") != std::string_view::npos) << id;
    }
}

TEST_F(ConvHardCases, BackwardWeightRepeatsItsBits) {
    if (is_emulated()) GTEST_SKIP() << "the emulator's order is fixed anyway";
    const ConvTask task =
        plain_conv(conv_bwd_weight, f16, {.n = 16, .c = 32, .k = 32, .input = {28, 28}, .filter = {{3, 3}}});
    profiler::Bench bench(task, {.verify = false});
    for (const Plan& plan : required_plans(task, {.split_k = 7})) {
        bench.run(profiler::make_contender(plan));
        const Values first = bench.outputs()[0].to_host();
        for (int run = 1; run < 20; ++run) {
            bench.run(profiler::make_contender(plan));
            ASSERT_EQ(bench.outputs()[0].to_host(), first) << plan.instance().id();
        }
    }
}

TEST_F(ConvHardCases, AHugeWorkspaceHasItsTrueSize) {
    const ConvTask task =
        plain_conv(conv_bwd_weight, f16, {.n = 8, .c = 70000, .k = 70000, .input = {32, 32}, .filter = {{1, 1}}});
    for (const Plan& plan : required_plans(task, {.split_k = 2})) {
        EXPECT_GE(plan.workspace_bytes(), std::size_t{2} * 70000 * 70000 * sizeof(float)) << plan.instance().id();
    }
}

}  // namespace
}  // namespace ck::test
