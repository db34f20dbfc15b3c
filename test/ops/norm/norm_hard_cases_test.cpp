// The cases that norms, softmax and reductions get wrong. Seeded problems cover the rest.
#include <random>

#include "../../../examples/device_vector.hpp"
#include "ops/norm/tasks.hpp"
#include "support/strided_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using profiler::ElementwiseTask, profiler::NormTask, profiler::ReduceTask, profiler::SoftmaxTask;

class NormHardCases : public CoveringTest {
protected:
    static constexpr double nan = NAN, infinity = INFINITY;

    static void launch(const Plan& plan, Arguments arguments) {
        const DeviceBuffer workspace(plan.workspace_bytes());
        arguments.workspace = {workspace.data(), workspace.size()};
        plan.launch(arguments);
        throw_on_failure(hipDeviceSynchronize(), "running it");
    }

    static Signature centred(DataType type) { return norm_signature(NormKind::centred, type); }
};

TEST_F(NormHardCases, StatisticsStayAccurateWhenTheMeanIs10000TimesTheDeviation) {
    const std::int64_t length = is_emulated() ? 3000 : 300000, rows = 4;
    std::mt19937 random(1);
    std::vector<float> x(rows * length);
    std::ranges::generate(x, [&] { return std::normal_distribution<float>(10000, 1)(random); });
    const DeviceBuffer in = upload(x), out(in.size()), means(4 * rows), inverses(4 * rows);
    for (const bool is_across : {false, true}) {
        NormShape shape = is_across ? batch_norm_shape({length, rows}, 1) : layer_norm_shape({rows, length});
        shape.mean = shape.inverse_deviation = f32;
        for (const Plan& plan : required_plans(NormTask(centred(f32), shape))) {
            launch(plan, {.a = in.data(),
                          .out = out.data(),
                          .others = {{"mean", means.data()}, {"inverse_deviation", inverses.data()}}});
            for (std::int64_t row = 0; row < rows; ++row) {
                const auto at = [&](std::int64_t i) -> double {
                    return x[is_across ? i * rows + row : row * length + i];
                };
                double sum = 0, squares = 0;
                for (std::int64_t i = 0; i < length; ++i) sum += at(i);
                const double mean = sum / double(length);
                for (std::int64_t i = 0; i < length; ++i) squares += (at(i) - mean) * (at(i) - mean);
                // Floats are 0.001 apart there. The mean of the squares less the squared mean would be off by 8.
                EXPECT_NEAR(download<float>(means)[row], mean, 0.02) << plan.instance().id();
                EXPECT_NEAR(download<float>(inverses)[row], std::sqrt(double(length) / squares), 1e-3)
                    << plan.instance().id();
            }
        }
    }
}

TEST_F(NormHardCases, KnownValues) {
    NormShape shape = layer_norm_shape({2, 2});
    shape.weight = shape.bias = shape.mean = f16;
    expect_values(NormTask(centred(f16), shape, {.epsilon = 0}), {{1, 5, -3, -4}, {2, 3}, {10, 20}},
                  {{8, 23, 12, 17}, {3, -3.5}});
    expect_values(SoftmaxTask(softmax_signature(SoftmaxKind::plain, f16), {{2, 4}, {1}}),
                  {{7, 7, 7, 7, -infinity, 900, -infinity, 900}}, {{0.25, 0.25, 0.25, 0.25, 0, 0.5, 0, 0.5}});
    expect_values(ReduceTask(reduce_signature("norm2", f16, f16), {{2, 2}, {0}}), {{3, -5, -4, 12}}, {{5, 13}});
    expect_values(ElementwiseTask(elementwise_signature("rotate_halves", f16), {{4}}), {{1, 2, 3, 4}, {0, 1}, {1, 0}},
                  {{-3, 2, 1, 4}});
}

TEST_F(NormHardCases, TheRunningVarianceIsUnbiasedUnlessAskedOtherwise) {
    for (const bool is_biased : {false, true}) {
        NormShape shape = batch_norm_shape({2, 1}, 1);
        shape.running = f32;
        shape.is_running_biased = is_biased;
        for (const Plan& plan : required_plans(NormTask(centred(f32), shape))) {
            const DeviceBuffer x = upload<float>({1, 5}), y(8), mean = upload<float>({7}),
                               variance = upload<float>({2});
            launch(plan, {.a = x.data(),
                          .out = y.data(),
                          .epilogue = Constants{.momentum = 0.25},
                          .others = {{"running_mean", mean.data()}, {"running_variance", variance.data()}}});
            EXPECT_FLOAT_EQ(download<float>(mean)[0], 6) << plan.instance().id();
            EXPECT_FLOAT_EQ(download<float>(variance)[0], is_biased ? 2.5 : 3.5) << plan.instance().id();
        }
    }
}

TEST_F(NormHardCases, TheFirstWinnerHasTheIndex) {
    const auto task = [](const char* reduction, bool propagate_nan) {
        return ReduceTask(reduce_signature(reduction, f32, f32),
                          {.lengths = {3, 4}, .axes = {1}, .indices = i64, .propagate_nan = propagate_nan});
    };
    const Values x{1, 3, -4, 3, 2, nan, 9, nan, -infinity, -infinity, -infinity, -infinity};
    expect_values(task("max", true), {x}, {{3, nan, -infinity}, {1, 1, 0}});
    expect_values(task("max", false), {x}, {{3, 9, -infinity}, {1, 2, 0}});
    expect_values(task("min", true), {x}, {{-4, nan, -infinity}, {2, 1, 0}});
    expect_values(task("amax", false), {x}, {{4, 9, infinity}, {2, 2, 0}});
}

TEST_F(NormHardCases, ALongRowThatIsMaskedButForItsEnd) {
    const std::int64_t length = is_emulated() ? 20000 : 1000000;
    Values x(length, -infinity), y(length, 0);
    x[length - 1] = x[length - 3] = -2000;
    y[length - 1] = y[length - 3] = 0.5;
    expect_values(SoftmaxTask(softmax_signature(SoftmaxKind::plain, f16), {{length}, {0}}), {x}, {y});
    check(SoftmaxTask(softmax_signature(SoftmaxKind::log, f32), {{length}, {0}}));
}

TEST_F(NormHardCases, RowsAndImagesThatStartAnywhereInAVector) {
    for (const DataType type : {f16, f32}) {
        for (const std::int64_t length : {16, 17, 23, 31, 71}) {
            for (NormShape shape : {layer_norm_shape({9, length}), batch_norm_shape({length, 3}, 1),
                                    batch_norm_shape({length, 1}, 1), group_norm_shape({9, length, 15}, 2, 5)}) {
                shape.weight = shape.bias = type;
                shape.mean = shape.inverse_deviation = f32;
                check(NormTask(centred(type), shape));
                shape.weight_gradient = shape.bias_gradient = std::exchange(shape.bias, std::nullopt);
                check(NormTask(norm_backward_signature(NormKind::centred, type, type), shape));
            }
            NormShape inference = batch_norm_shape({length, 3}, 1);
            inference.running = type;
            inference.uses_running = true;
            check(NormTask(centred(type), inference));
            check(SoftmaxTask(softmax_signature(SoftmaxKind::plain, type), {{9, length}, {1}}));
            check(ReduceTask(reduce_signature("max", type, type),
                             {.lengths = {9, length}, .axes = {1}, .indices = DataType::i32}));
        }
    }
}

TEST_F(NormHardCases, AReducedLengthOf1) {
    NormShape shape = layer_norm_shape({5, 1});
    shape.weight = shape.mean = shape.inverse_deviation = f32;
    check(NormTask(centred(f32), shape));
    shape.weight_gradient = shape.bias_gradient = f32;
    check(NormTask(norm_backward_signature(NormKind::centred, f32, f32), shape));
    expect_values(SoftmaxTask(softmax_signature(SoftmaxKind::plain, f16), {{2, 1}, {1}}), {{-7, 3}}, {{1, 1}});
    expect_values(ReduceTask(reduce_signature("mean", f16, f16), {{2, 1}, {1}}), {{-7, 3}}, {{-7, 3}});
}

TEST_F(NormHardCases, EmptyTensors) {
    for (const Plan& plan : required_plans(SoftmaxTask(softmax_signature(SoftmaxKind::plain, f16), {{0, 4}, {1}})))
        EXPECT_NO_THROW(launch(plan, {}));
    expect_values(ReduceTask(reduce_signature("sum", f32, f32), {{2, 0}, {1}}), {}, {{0, 0}});
    expect_values(ReduceTask(reduce_signature("mean", f32, f32), {{2, 0}, {1}}), {}, {{nan, nan}});

    // A batch without rows still owes its parameters a gradient.
    NormShape shape = layer_norm_shape({0, 2});
    shape.weight = shape.mean = shape.inverse_deviation = shape.weight_gradient = f32;
    for (const Plan& plan : required_plans(NormTask(norm_backward_signature(NormKind::centred, f32, f32), shape))) {
        const DeviceBuffer weight = upload<float>({1, 2}), gradient = upload<float>({3, 4});
        launch(plan, {.others = {{"weight", weight.data()}, {"weight_gradient", gradient.data()}}});
        EXPECT_EQ(download<float>(gradient), (std::vector<float>{0, 0})) << plan.instance().id();
    }
}

TEST_F(NormHardCases, ASplitSumGivesTheSameBitsEveryTime) {
    std::vector<float> x(is_emulated() ? 20000 : 3000000);
    std::ranges::generate(x,
                          [random = std::mt19937(3)]() mutable { return std::normal_distribution<float>()(random); });
    const DeviceBuffer in = upload(x), out(4);
    const ReduceTask task(reduce_signature("sum", f32, f32), {{std::ssize(x)}, {0}});
    for (const Plan& plan : required_plans(task, {.split_k = 5})) {
        std::set<float> sums;
        for (int i = 0; i < 4; ++i) {
            launch(plan, {.a = in.data(), .out = out.data()});
            sums.insert(download<float>(out)[0]);
        }
        EXPECT_EQ(sums.size(), 1U) << plan.instance().id();
    }
}

// A full reference would not fit. So rows repeat, and the last ones must come out as those of a small problem do.
TEST_F(NormHardCases, MoreThan2To31Elements) {
    if (is_emulated() || !CK_COMPLETE_BUILD) GTEST_SKIP() << "it would take hours, or the build is narrowed";
    constexpr std::int64_t length = 4104, period = 7, rows = period * 74756, period_bytes = 2 * period * length;
    static_assert((rows - period) * length > 1LL << 31);
    std::size_t free_bytes = 0, total_bytes = 0;
    throw_on_failure(hipMemGetInfo(&free_bytes, &total_bytes), "asking for free memory");
    if (free_bytes < 3 * rows * length) GTEST_SKIP() << "it needs 6.5 GB";
    const DeviceBuffer small = upload(small_integers<half_t>(period * length, 1)), large(2 * rows * length);
    const auto copy = [](const DeviceBuffer& to, std::size_t start, const void* from, std::size_t bytes) {
        throw_on_failure(hipMemcpy(static_cast<std::byte*>(to.data()) + start, from, bytes, hipMemcpyDeviceToDevice),
                         "copying");
    };
    copy(large, 0, small.data(), period_bytes);
    for (std::size_t done = period_bytes; done < large.size(); done *= 2)
        copy(large, done, large.data(), std::min(done, large.size() - done));

    const DeviceBuffer largest = upload<half_t>({type_convert<half_t>(9.0F)}), index(8), end(period_bytes);
    const auto expect_like_small = [&](auto problem_of) {
        run(problem_of(period), {.a = small.data(), .out = small.data()});
        run(problem_of(rows), {.a = large.data(), .out = large.data()});
        copy(end, 0, static_cast<std::byte*>(large.data()) + large.size() - period_bytes, period_bytes);
        const auto got = download<half_t>(end), wanted = download<half_t>(small);
        for (std::size_t i = 0; i < got.size(); ++i)
            ASSERT_NEAR(type_convert<float>(got[i]), type_convert<float>(wanted[i]), 0.02) << i;
    };
    expect_like_small(
        [](std::int64_t count) { return make_norm_problem(centred(f16), layer_norm_shape({count, length})); });
    expect_like_small([](std::int64_t count) {
        return make_elementwise_problem(elementwise_signature("copy", f16, "relu"), {{count, length}});
    });
    expect_like_small([](std::int64_t count) {
        return make_softmax_problem(softmax_signature(SoftmaxKind::log, f16), {{count, length}, {1}});
    });
    copy(large, large.size() - 6, largest.data(), 2);
    run(make_reduce_problem(reduce_signature("max", f16, f16),
                            {.lengths = {rows, length}, .axes = {0, 1}, .indices = i64}),
        {.a = large.data(), .out = largest.data(), .indices = index.data()});
    EXPECT_EQ(download<std::int64_t>(index)[0], rows * length - 3);
}

}  // namespace
}  // namespace ck::test
