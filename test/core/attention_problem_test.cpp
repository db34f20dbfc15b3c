// What is wrong with an attention problem is named, and its pieces of work cover it.
#include "core/bench.hpp"
#include "ops/attention/attention_task.hpp"
#include "ops/attention/choices.hpp"
#include "support/device_test.hpp"
#include "support/expect_error.hpp"

namespace ck::test {
namespace {

TEST(AttentionProblem, WhatDoesNotFitIsNamed) {
    const auto make = [](const AttentionShape& shape, DataType type = DataType::f16) {
        return [=] { make_attention_problem(attention_signature(type), shape); };
    };
    EXPECT_TRUE(fails_with("kv_heads is 5, which does not divide heads = 32",
                           make({.heads = 32, .kv_heads = 5, .head_dim = 8})));
    EXPECT_TRUE(fails_with("head_dim is 264 but must be a multiple of 8 from 8 to 256", make({.head_dim = 264})));
    EXPECT_TRUE(fails_with("value_dim is 12", make({.head_dim = 8, .value_dim = 12})));
    EXPECT_TRUE(fails_with("table_width is 2 but kv_len = 33 needs 3 pages of 16",
                           make({.kv_len = 33, .head_dim = 8, .page_size = 16, .pages = 9, .table_width = 2})));
    EXPECT_TRUE(fails_with("need a page_size", make({.head_dim = 8, .pages = 9})));
    EXPECT_TRUE(fails_with("either in rows or in pages", make({.head_dim = 8, .kv_rows = 4, .page_size = 16})));
    EXPECT_TRUE(fails_with("window is -1", make({.head_dim = 8, .window = -1})));
    EXPECT_TRUE(
        fails_with("at most 2^30", make({.batch = 1 << 20, .heads = 1 << 20, .q_len = 1 << 28, .head_dim = 8})));
    EXPECT_TRUE(fails_with("its elements overlap", make({.q_len = 2, .head_dim = 8, .out = {{0, 0, 4, 1}}})));
    EXPECT_TRUE(fails_with("f16, bf16 or f32", make({.head_dim = 8}, DataType::i8)));
}

TEST(AttentionProblem, TheWorksMeetEachBlockThatAQuerySeesOnce) {
    using namespace detail::attention;
    profiler::Dice dice(5);
    const auto up_to = [&](int most) { return static_cast<int>(dice.up_to(most)); };
    for (int round = 0; round < 300; ++round) {
        Params params{.batch = up_to(3), .heads = 2 * up_to(3), .q_len = up_to(20), .kv_len = up_to(40)};
        params.group = detail::FastDivisor(2);
        params.reach_back = up_to(50) - 1;
        params.reach_on = dice.one_in(2) ? 1 : params.reach_back + 1;
        params.is_bottom_right = dice.one_in(2);
        Choices choices{.pack = up_to(2),
                        .positions = up_to(7),
                        .keys = up_to(5),
                        .section = 1,
                        .splits = up_to(5),
                        .least_blocks = up_to(2),
                        .split_tiles = 0};
        choices.section = up_to(params.batch * params.heads / choices.pack);
        choices.split_tiles = up_to(choices.grid(params).all_tiles + 1) - 1;
        const Grid& grid = params.grid = choices.grid(params);

        std::map<std::array<int, 4>, int> meetings;
        for (int number = 0; number < grid.works(); ++number) {
            const Work work = params.work_at(number);
            for (int row = 0; work.exists() && row < work.positions.size() * grid.pack.divisor(); ++row) {
                const Query query = params.query_at(work, row);
                for (int block = work.blocks.first; block < work.blocks.end; ++block)
                    ++meetings[{work.sequence, query.head, query.position, block}];
            }
        }
        for (int row = 0; row < params.batch * params.heads * params.q_len; ++row) {
            const int position = row % params.q_len,
                      diagonal = position + (params.is_bottom_right ? params.kv_len - params.q_len : 0);
            for (int key = std::max(diagonal - params.reach_back, 0);
                 key < std::min(diagonal + params.reach_on, params.kv_len); ++key)
                ASSERT_EQ((meetings[{row / params.q_len / params.heads, row / params.q_len % params.heads, position,
                                     key / choices.keys}]),
                          1)
                    << round;
        }
    }
}

class AttentionSearch : public DeviceTest {};

TEST_F(AttentionSearch, ConfirmsItsWinnerOnTheCallersLengthsAndPages) {
    if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
    const AttentionShape shape{.batch = 3,
                               .heads = 4,
                               .kv_heads = 2,
                               .q_len = 1,
                               .kv_len = 90,
                               .head_dim = 32,
                               .has_kv_lengths = true,
                               .page_size = 16};
    const auto task = profiler::make_attention_task({DataType::bf16, shape, {}, profiler::Lengths::uneven});
    profiler::Bench bench(*task, {});
    EXPECT_EQ(bench.find_fault(profiler::make_contender(find_fastest(task->problem(), bench.arguments()).plan)), "");
}

}  // namespace
}  // namespace ck::test
