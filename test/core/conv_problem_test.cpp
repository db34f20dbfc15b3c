// Convolution problems that have no meaning or are past a limit, and those that only just fit.
#include "support/conv_case.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

using enum DataType;

ConvShape small_shape() { return {.n = 1, .c = 4, .k = 4, .input = {3, 3}, .filter = {{3, 3}}}; }

template <class Change>
testing::AssertionResult is_refused(std::string_view words, Change change, Operator op = Operator::conv_fwd) {
    ConvShape shape = small_shape();
    change(shape);
    return fails_with(words, [&] { make_conv_problem(conv_signature(op, f16, f16, f16), shape); });
}

TEST(ConvProblem, NamesTheFieldThatHasNoMeaning) {
    EXPECT_TRUE(is_refused("the number of groups is 0", [](ConvShape& shape) { shape.groups = 0; }));
    EXPECT_TRUE(is_refused("the stride is 0", [](ConvShape& shape) { shape.filter.strides = {1, 0}; }));
    EXPECT_TRUE(is_refused("the filter is 5", [](ConvShape& shape) { shape.filter.lengths = {5, 5}; }));
    EXPECT_TRUE(is_refused("the dilation is -1", [](ConvShape& shape) { shape.filter.dilations = {-1, 1}; }));
    EXPECT_TRUE(is_refused("N is -1", [](ConvShape& shape) { shape.n = -1; }));
    EXPECT_TRUE(is_refused("K is 0", [](ConvShape& shape) { shape.k = 0; }));
    EXPECT_TRUE(is_refused("the strides of w", [](ConvShape& shape) { shape.w.strides = {1, 2}; }));
    EXPECT_TRUE(is_refused("elements overlap", [](ConvShape& shape) { shape.y.strides = {0, 0, 0, 0, 0}; }));
}

TEST(ConvProblem, NamesTheLimitThatItPasses) {
    EXPECT_TRUE(is_refused("pixels in all images of x", [](ConvShape& shape) { shape.n = 1 << 30; }));
    EXPECT_TRUE(is_refused("channels in all groups of x", [](ConvShape& shape) { shape.groups = 1 << 30; }));
    const auto long_stride = [](ConvShape& shape) {
        shape.input = {3, 100000};
        shape.filter.strides = {1, 40000};
    };
    EXPECT_TRUE(is_refused("at most 2^15", long_stride, Operator::conv_bwd_data));
}

TEST(ConvProblem, PacksChannelsLast) {
    ConvShape shape = small_shape();
    shape.groups = 2;
    const Problem problem = make_conv_problem(conv_signature(Operator::conv_fwd, f16, f16, f16), shape);
    EXPECT_EQ(conv_shape(problem).x.strides, (Sizes{4, 72, 1, 24, 8}));
    EXPECT_EQ(conv_shape(problem).w.strides, (Sizes{144, 36, 1, 12, 4}));
}

class ConvLimits : public DeviceTest {
protected:
    void SetUp() override {
        if (CK_BACKEND_CPU) GTEST_SKIP() << "the reference would take hours; ImagesFarApart covers the offsets";
        DeviceTest::SetUp();
    }

    static void expect_correct_if_it_fits(const ConvTask& task) {
        try {
            expect_correct(task);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::out_of_memory) throw;
            GTEST_SKIP() << error.what();
        }
    }

    static void expect_correct_batch(std::int64_t images) {
        for (const Operator op : conv_directions)
            expect_correct_if_it_fits(plain_conv(
                op, f16, {.n = images, .c = 64, .k = 64, .input = {1400, 1400}, .filter = {{3, 3}, {}, {}, {1, 1}}}));
    }
};

TEST_F(ConvLimits, ABatchOfMoreThan2To31Bytes) { expect_correct_batch(10); }
TEST_F(ConvLimits, ABatchOfMoreThan2To31Elements) { expect_correct_batch(18); }

TEST_F(ConvLimits, AnUnfoldedMatrixPast2To32) {
    expect_correct_if_it_fits(
        plain_conv(Operator::conv_fwd, f16,
                   {.n = 1, .c = 64, .k = 8, .input = {40, 260, 260}, .filter = {{3, 3, 3}, {}, {}, {1, 1, 1}}}));
}

using ConvBias = DeviceTest;

TEST_F(ConvBias, IsOneValueForEachChannelOfEachGroup) {
    ConvShape shape{.groups = 2, .n = 2, .c = 8, .k = 16, .input = {5, 6}, .filter = {{3, 3}}};
    shape.ds.push_back(bias_storage(shape));
    EXPECT_EQ(shape.ds[0].strides, (Sizes{16, 0, 1, 0, 0}));
    expect_correct(ConvTask({.shape = shape, .epilogue = &profiler::find_epilogue("bias_relu")}));
}

using ConvOffsets = DeviceTest;

TEST_F(ConvOffsets, ImagesFarApart) {
    const TensorStorage apart{{8, 1100000000, 1, 32, 8}};
    for (const Operator op : conv_directions) {
        ConvShape shape{.n = 3, .c = 8, .k = 8, .input = {4, 4}, .filter = {{3, 3}, {}, {}, {1, 1}}};
        (op == Operator::conv_bwd_weight ? shape.y : shape.x) = apart;
        expect_correct(ConvTask({.op = op, .a = i8, .b = i8, .out = i8, .shape = shape}));
    }
}

}  // namespace
}  // namespace ck::test
