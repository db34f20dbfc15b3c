// What the pooling, permute and im2col problems fill in, and what they reject.
#include "ck/instances.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

using enum DataType;

TEST(PoolProblem, FillsInChannelsLastStridesAndTheOutput) {
    const Problem problem =
        make_pool_problem(pool_signature(f16, PoolMode::max),
                          {.n = 2, .c = 3, .input = {9, 7}, .window = {{3, 2}, {2, 1}, {1, 3}, {1, 0}}});
    EXPECT_EQ(pool_shape(problem).output, (Sizes{5, 4}));
    EXPECT_EQ(pool_shape(problem).x.strides, (Sizes{189, 1, 21, 3}));
    EXPECT_EQ(pool_shape(problem).y.strides, (Sizes{60, 1, 12, 3}));
}

TEST(PoolProblem, NamesWhatIsMeaningless) {
    const std::pair<PoolShape, const char*> cases[] = {
        {{.n = 1, .c = 1, .input = {8, 8}}, "adaptive and needs an output length for each of the 2"},
        {{.n = 1, .c = 1, .input = {8}, .window = {.strides = {2}}, .output = {3}}, "adaptive and takes no stride"},
        {{.n = 1, .c = 1, .input = {8}, .output = {0}}, "from 8 to 0 needs lengths of 1 or more"},
        {{.n = 1, .c = 1, .input = {1 << 20}, .output = {3000}}, "whose product is at most 2^30"},
        {{1, 1, {3, 3}, {{5, 5}}},
         "the window is 5 with dilation 1, so it spans 5, which is larger than the padded input of 3"},
        {{1, 1, {3}, {{2}, {0}}}, "the stride is 0"},
        {{1, 1, {3}, {{2}, {}, {2147483647}}}, "dilation 2147483647"},
        {{1, 1, {1}, {{2}, {}, {2}, {1}}}, "meets only padding"},
        {{1, 1, {2}, {{2}, {}, {3}, {3}}}, "window 2 along an axis of length 2 meets only padding"},
        {{1, 1, {3}, {{2, 2}}}, "the window has 2 values but there are 1 spatial axes"},
        {{1, 1, {3, 3, 3, 3}, {{1, 1, 1, 1}}}, "4 spatial axes"},
        {{1, 1, {3}, {{2}, {}, {}, {-1}}}, "the left pad is -1"},
        {{-1, 1, {3}, {{2}}}, "none may be negative"},
        {{1, 1, {4}, {{2}, {2}}, {3}}, "the output length is 3"},
        {{1, 2, {4}, {{2}}, {}, {}, {{6, 1, 1}}}, "its elements overlap"},
        {{1, 64, {30000, 30000}, {{2, 2}}}, "one image of x spans"},
        {{3000, 64, {112, 112}, {{2, 2}}}, "an index has only 31 bits"}};
    for (const auto& one : cases) {
        EXPECT_TRUE(fails_with(one.second, [&] {
            make_pool_problem(pool_signature(f16, PoolMode::max_with_indices), one.first);
        })) << one.second;
    }
}

TEST(PermuteProblem, NamesWhatIsMeaningless) {
    const std::pair<PermuteShape, const char*> cases[] = {
        {{{2, 3, 4}, {0, 1, 1}}, "the order 0,1,1 is not a permutation of 0 to 2"},
        {{{2, 3, 4}, {1, 0}}, "is not a permutation"},
        {{Sizes(9, 2)}, "the rank is 9 but must be from 1 to 8"},
        {{{2, -3}}, "none may be negative"},
        {{{2, 3}, {}, {{1}}}, "must be 2 numbers"},
        {{{2, 3}, {}, {}, {{0, 1}}}, "its elements overlap"},
        {{Sizes(8, 1 << 20)}, "too large"}};
    for (const auto& one : cases) {
        EXPECT_TRUE(fails_with(one.second, [&] { make_permute_problem(permute_signature(f16), one.first); }))
            << one.second;
    }
}

TEST(PermuteProblem, TypesOfOneSizeShareTheirInstances) {
    EXPECT_EQ(find_instances(permute_signature(bf16)), find_instances(permute_signature(f16)));
    EXPECT_EQ(find_instances(permute_signature(f8)), find_instances(permute_signature(i8)));
    EXPECT_EQ(find_instances(permute_signature(i32)).empty(), find_instances(permute_signature(f32)).empty());
}

TEST(UnfoldProblem, NamesWhatIsMeaningless) {
    EXPECT_TRUE(fails_with("the number of groups is 0",
                           [] { make_unfold_problem(im2col_signature(f16), {0, 1, 1, {3}, {{2}}}); }));
    EXPECT_TRUE(fails_with("the matrix has the lengths", [] {
        make_unfold_problem(im2col_signature(f16), {1, 1, 4, {3}, {{2}}, {}, {}, {{0, 4, 1}}});
    }));
}

}  // namespace
}  // namespace ck::test
