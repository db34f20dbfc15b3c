// The cases that pooling, im2col and col2im kernels get wrong.
#include <numeric>

#include "ops/window/window_tasks.hpp"
#include "support/strided_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using profiler::PoolSettings;
using profiler::PoolTask;
using profiler::UnfoldTask;

constexpr Direction forward = Direction::forward, backward = Direction::backward;

class WindowInstances : public CoveringTest {};

TEST_F(WindowInstances, WindowsMayHangOverTheEdge) {
    for (const Signature& signature : signatures_of({Operator::pool_fwd, Operator::pool_bwd, Operator::pool_scatter})) {
        // Rounding the output's length up leaves such windows.
        for (const auto& [window, stride] : {std::pair{3, 2}, {2, 2}, {3, 1}}) {
            PoolShape shape{.n = 1, .c = 8, .input = {8, 7}, .window = {{window, window}, {stride, stride}}};
            for (const std::int64_t length : shape.input)
                shape.output.push_back((length - window + stride - 1) / stride + 1);
            check(PoolTask(profiler::settings_for(signature, shape)));
        }
        // Some instances store neighbouring columns together, which takes a single channel.
        check(PoolTask(profiler::settings_for(
            signature, PoolShape{.n = 2, .c = 1, .input = {7, 8}, .window = {{3, 3}, {2, 2}}, .output = {3, 4}})));
    }
}

class WindowHardCases : public CoveringTest {};

TEST_F(WindowHardCases, AnEmptyBatchLaunchesNothingAndNeedsNoPointers) {
    const PoolTask task(
        {f16, PoolMode::max_with_indices, forward, {.n = 0, .c = 8, .input = {4, 4}, .window = {{2, 2}}}});
    EXPECT_TRUE(task.problem().empty());
    for (const Plan& plan : required_plans(task)) EXPECT_NO_THROW(plan.launch({}));
}

TEST_F(WindowHardCases, MoreChannelsThanAGridAxis) {
    const PoolShape shape{.n = 3, .c = is_emulated() ? 301 : 70001, .input = {6}, .window = {{2}, {2}}};
    for (const Direction direction : {forward, backward})
        check(PoolTask({f16, PoolMode::max_with_indices, direction, shape}));
}

TEST_F(WindowHardCases, LargeWindowsAndOddChannelCountsInEitherLayout) {
    // On a GPU an image takes several tiles.
    const std::int64_t side = is_emulated() ? 11 : CK_BACKEND_CPU ? 37 : 83, c = is_emulated() ? 3 : 21;
    for (const auto& [window, stride] : {std::pair{5, 1}, {13, 1}, {7, 2}, {4, 4}, {2, 3}}) {
        const std::int64_t pad = (window - 1) / 2, out = (side + 2 * pad - window) / stride + 1;
        for (const bool is_nchw : {false, true}) {
            PoolShape shape{.n = 2,
                            .c = c,
                            .input = {side, side},
                            .window = {{window, window}, {stride, stride}, {}, {pad, pad}},
                            .count_include_pad = is_nchw};
            if (is_nchw) {
                shape.x.strides = {c * side * side, side * side, side, 1};
                shape.y.strides = {c * out * out, out * out, out, 1};
            }
            for (const Direction direction : {forward, backward}) {
                check(PoolTask({f16, PoolMode::average, direction, shape}));
                // Whole numbers tie, so that the first must win.
                check(PoolTask({f16, PoolMode::max_with_indices, direction, shape}), Fill::small_integers);
            }
        }
    }
}

TEST_F(WindowHardCases, AdaptiveWindowsOverlapAndDifferInLength) {
    // From 5 to 3 they are [0, 2), [1, 4) and [3, 5).
    const PoolShape fewer{.n = 1, .c = 1, .input = {5}, .output = {3}};
    expect_values(PoolTask({f32, PoolMode::average, forward, fewer}), {{2, 4, 9, 5, 1}}, {{3, 6, 3}});
    expect_values(PoolTask({f32, PoolMode::average, backward, fewer}), {{2, 9, 8}}, {{1, 4, 3, 7, 4}});
    expect_values(PoolTask({f32, PoolMode::max_with_indices, forward, fewer}), {{2, 4, 9, 5, 1}},
                  {{4, 9, 5}, {1, 2, 3}});
    const PoolShape more{.n = 1, .c = 1, .input = {2}, .output = {5}};
    expect_values(PoolTask({f32, PoolMode::average, forward, more}), {{2, 8}}, {{2, 2, 5, 8, 8}});
    expect_values(PoolTask({f32, PoolMode::average, backward, more}), {{1, 2, 4, 8, 16}}, {{5, 26}});
}

TEST_F(WindowHardCases, AdaptiveAndGlobalPoolingInEitherLayout) {
    const std::int64_t side = is_emulated() ? 19 : CK_BACKEND_CPU ? 37 : 83, c = is_emulated() ? 4 : 20;
    for (const std::int64_t out : {1, 6, 25}) {
        for (const bool is_nchw : {false, true}) {
            PoolShape shape{.n = 2, .c = c, .input = {side, side + 1}, .output = {out, out}};
            if (is_nchw) {
                shape.x.strides = {c * side * (side + 1), side * (side + 1), side + 1, 1};
                shape.y.strides = {c * out * out, out * out, out, 1};
            }
            for (const Direction direction : {forward, backward}) {
                check(PoolTask({f16, PoolMode::average, direction, shape}));
                check(PoolTask({f16, PoolMode::max_with_indices, direction, shape}), Fill::small_integers);
            }
        }
    }
}

TEST_F(WindowHardCases, NanAndMinusInfinityInMaxPooling) {
    const double nan = NAN, low = -HUGE_VAL;
    const Values x{1, nan, nan, 1, low, low, -7, -7};
    for (const DataType type : {f32, f16, bf16}) {
        for (std::size_t rank = 1; rank <= 3; ++rank) {
            PoolShape shape{.n = 1, .c = 1, .input = Sizes(rank, 1), .window = {Sizes(rank, 1)}};
            shape.input.back() = 8;
            shape.window.lengths.back() = 2;
            shape.window.strides = shape.window.lengths;
            expect_values(PoolTask({type, PoolMode::max_with_indices, forward, shape}), {x},
                          {{nan, nan, low, -7}, {1, 2, 4, 6}});
            expect_values(PoolTask({type, PoolMode::max, forward, shape}), {x}, {{nan, nan, low, -7}});
            shape.propagate_nan = false;
            expect_values(PoolTask({type, PoolMode::max_with_indices, forward, shape}), {x},
                          {{1, 1, low, -7}, {0, 3, 4, 6}});
        }
    }
}

TEST_F(WindowHardCases, NanAndMinusInfinityBesidePaddingInWideVectors) {
    // Each channel is a 2 x 2 image that one 3 x 3 window covers, and only the first has a NaN.
    PoolShape shape{.n = 1, .c = 8, .input = {2, 2}, .window = {{3, 3}, {2, 2}, {}, {1, 1}}, .propagate_nan = false};
    Values x(32, -HUGE_VAL), y(8, -HUGE_VAL), indices(8);
    x[2] = NAN;
    std::iota(indices.begin(), indices.end(), 0);
    expect_values(PoolTask({f16, PoolMode::max_with_indices, forward, shape}), {x}, {y, indices});
    shape.propagate_nan = true;
    y[0] = NAN;
    indices[0] = 16;
    expect_values(PoolTask({f16, PoolMode::max_with_indices, forward, shape}), {x}, {y, indices});
    expect_values(PoolTask({f16, PoolMode::max, forward, shape}), {x}, {y});
}

TEST_F(WindowHardCases, TheDivisorCountsPaddingOnlyIfAskedAndOverhangNever) {
    const Values x{3, 6, 9, 12, 15, 18, 21}, gradient{3, 3, 3, 3};
    const auto expect = [&](const PoolShape& shape, double last_mean, double last_gradient) {
        expect_values(PoolTask({f32, PoolMode::average, forward, shape}), {x}, {{6, 12, 18, last_mean}});
        expect_values(PoolTask({f32, PoolMode::average, backward, shape}), {gradient},
                      {{1, 1, 2, 1, 2, 1, last_gradient}});
    };
    PoolShape shape{.n = 1, .c = 1, .input = {7}, .window = {{3}, {2}, {}, {0}, {2}}};
    expect(shape, 7, 2);
    shape.count_include_pad = false;
    expect(shape, 21, 4);
    expect({.n = 1, .c = 1, .input = {7}, .window = {{3}, {2}, {}, {0}, {1}}, .output = {4}}, 10.5, 2.5);
}

TEST_F(WindowHardCases, AWholeNumberGradientIsNotTruncatedToTheOneBelow) {
    // In the middle it is 1/3 - 37/3 + 39/3.
    const PoolShape shape{.n = 1, .c = 1, .input = {5}, .window = {{3}, {1}, {}, {1}}, .count_include_pad = false};
    expect_values(PoolTask({i8, PoolMode::average, backward, shape}), {{0, 1, -37, 39, 0}}, {{0, -12, 1, 0, 13}});
    expect_values(PoolTask({i8, PoolMode::average, backward, shape}), {{0, -1, 37, -39, 0}}, {{0, 12, -1, 0, -13}});
}

TEST_F(WindowHardCases, IntegerGradientsSaturate) {
    const PoolShape shape{.n = 1, .c = 1, .input = {4}, .window = {{3}}};
    for (const bool is_flat : {false, true}) {
        const PoolTask task({i8, PoolMode::max, backward, shape, is_flat});
        expect_values(task, {{100, 100}, {1, 1}}, {{0, 127, 0, 0}});
        expect_values(task, {{-100, -100}, {2, 2}}, {{0, 0, -128, 0}});
    }
    const UnfoldShape windows{.n = 1, .c = 1, .input = {3}, .window = {{2}}};
    expect_values(UnfoldTask(col2im_signature(i8), windows), {{100, -100, -100, 1}, {100, 0, 1}}, {{127, -128, 2}});
}

TEST_F(WindowHardCases, AVeryWideWindow) {
    const PoolShape shape{.n = 1, .c = 8, .input = {300, 300}, .window = {{300, 300}}};
    Values x(8 * 90000, 1), indices;
    expect_values(PoolTask({f16, PoolMode::average, forward, shape}), {x}, {Values(8, 1)});
    for (int channel = 0; channel < 8; ++channel) {
        x[channel * 90000 + 89999] = 2;
        indices.push_back(89999 * 8 + channel);
    }
    expect_values(PoolTask({f16, PoolMode::max_with_indices, forward, shape}), {x}, {Values(8, 2), indices});
}

TEST_F(WindowHardCases, OverlappingWindowsAddUpBackward) {
    const PoolShape shape{.n = 1, .c = 8, .input = {5, 5}, .window = {{3, 3}}};
    Values indices, x(8 * 25, 0);
    for (int channel = 0; channel < 8; ++channel) {
        indices.insert(indices.end(), 9, 12 * 8 + channel);
        x[channel * 25 + 12] = 9;
    }
    for (const bool is_flat : {false, true}) {
        expect_values(PoolTask({f16, PoolMode::max, backward, shape, is_flat}), {Values(8 * 9, 1), indices}, {x});
    }
}

TEST_F(WindowHardCases, AScatterSkipsIndicesOutsideItsBuffer) {
    const PoolShape shape{.n = 1, .c = 1, .input = {6}, .window = {{2}, {2}}};
    expect_values(PoolTask({f16, PoolMode::max, backward, shape, true}), {{1, 2, 3}, {-1, 3, 6}}, {{0, 0, 0, 2, 0, 0}});
}

TEST_F(WindowHardCases, ColumnsRunOverChannelsFastestAndCol2imAdds) {
    const UnfoldShape shape{.n = 1, .c = 2, .input = {2}, .window = {{2}, {1}, {}, {1}, {0}}};
    expect_values(UnfoldTask(im2col_signature(f32), shape), {{1, 2, 3, 4}}, {{0, 0, 1, 3, 1, 3, 2, 4}});
    expect_values(UnfoldTask(col2im_signature(f32), shape), {{9, 9, 1, 3, 1, 3, 2, 4}, {10, 20, 30, 40}},
                  {{12, 22, 36, 44}});
}

}  // namespace
}  // namespace ck::test
