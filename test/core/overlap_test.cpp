// Buffers that share a byte are refused, and views that only interleave run.
#include <random>
#include <set>

#include "ck/epilogue/functors.hpp"
#include "support/expect_error.hpp"
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

class Overlap : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
        if (IsSkipped()) return;
        memory_ = DeviceBuffer(8 * matrix * sizeof(float));
        throw_on_failure(hipMemset(memory_.data(), 0, memory_.size()), "clearing");
    }

    float* at(std::int64_t offset) const { return static_cast<float*>(memory_.data()) + offset; }

    static constexpr std::int64_t side = 256, matrix = side * side;
    static constexpr Operand rows{DataType::f32, Layout::row};
    const Signature plain = gemm_signature(rows, rows, rows), biased = gemm_signature(rows, rows, rows, "add", {rows});

private:
    DeviceBuffer memory_;
};

TEST_F(Overlap, IsRefusedWithBothNames) {
    const Problem problem = make_problem(plain, {side, side, side});
    EXPECT_TRUE(
        fails_with("overlaps A", [&] { run(problem, {.a = at(0), .b = at(2 * matrix), .out = at(4 * side)}); }));

    const Plan split(pick_default(problem).instance(), problem, {.split_k = 2});
    EXPECT_TRUE(fails_with("the workspace overlaps A", [&] {
        split.launch({.a = at(2 * matrix), .b = at(0), .out = at(matrix), .workspace = {at(2 * matrix), SIZE_MAX}});
    }));

    const Problem with_bias = make_problem(biased, {.m = side, .n = side, .k = side, .ds = {{.ld = 0}}});
    EXPECT_TRUE(fails_with("may only be the output itself",
                           [&] { run(with_bias, {.a = at(0), .b = at(0), .ds = {at(matrix)}, .out = at(matrix)}); }));
}

TEST_F(Overlap, IsFoundBetweenGroups) {
    const Problem problem = make_grouped_problem(plain, {{8, 8, 8}, {8, 8, 8}});
    const auto run_with_outputs = [&](std::int64_t first, std::int64_t second) {
        run(problem, {.groups = {{at(0), at(64), {}, at(first)}, {at(0), at(128), {}, at(second)}}});
    };
    EXPECT_NO_THROW(run_with_outputs(192, 256));
    EXPECT_TRUE(fails_with("both are written", [&] { run_with_outputs(192, 252); }));
    EXPECT_TRUE(fails_with("overlaps B of group 1", [&] { run_with_outputs(128, 256); }));
}

TEST_F(Overlap, TwoColumnBlocksOfOneMatrixRun) {
    const MatrixStorage block{.ld = 2 * side};
    EXPECT_NO_THROW(run(make_problem(plain, {.m = side, .n = side, .k = side, .a = block, .out = block}),
                        {.a = at(0), .b = at(2 * matrix), .out = at(side)}));
}

TEST_F(Overlap, IsJudgedAsAListOfEveryElementWould) {
    std::mt19937 random(13);
    const auto up_to = [&](std::int64_t most) { return 1 + static_cast<std::int64_t>(random() % most); };
    const auto elements = [](std::int64_t first, const GemmShape& shape, std::int64_t columns, MatrixStorage storage) {
        std::set<std::int64_t> offsets;
        for (std::int64_t i = 0; i < shape.batch * shape.m * columns; ++i)
            offsets.insert(first + i / columns / shape.m * *storage.batch_stride + i / columns % shape.m * *storage.ld +
                           i % columns);
        return offsets;
    };
    int refusals = 0;
    constexpr int rounds = 400;
    for (int round = 0; round < rounds; ++round) {
        GemmShape shape{.m = up_to(4), .n = up_to(3), .k = up_to(3), .batch = up_to(2)};
        for (MatrixStorage* storage : {&shape.a, &shape.out}) {
            const std::int64_t ld = 2 + up_to(12);
            *storage = {.ld = ld, .batch_stride = shape.m * ld + up_to(5), .alignment = sizeof(float)};
        }
        const std::int64_t a = up_to(16), out = up_to(16);
        const std::set<std::int64_t> read = elements(a, shape, shape.k, shape.a);
        const bool is_shared = std::ranges::any_of(elements(out, shape, shape.n, shape.out),
                                                   [&](std::int64_t offset) { return read.contains(offset); });
        const auto launch = [&] { run(make_problem(plain, shape), {.a = at(a), .b = at(matrix), .out = at(out)}); };
        ASSERT_EQ(static_cast<bool>(fails_with("overlaps A", launch)), is_shared) << "round " << round;
        refusals += is_shared ? 1 : 0;
    }
    EXPECT_GT(refusals, rounds / 5);
    EXPECT_LT(refusals, rounds - rounds / 5);
}

}  // namespace
}  // namespace ck::test
