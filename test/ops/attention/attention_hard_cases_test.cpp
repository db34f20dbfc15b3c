// The cases that attention gets wrong. Seeded problems cover the rest.
#include "ops/attention/attention_task.hpp"
#include "support/strided_case.hpp"

namespace ck::test {
namespace {

using profiler::make_attention_task;

class AttentionHardCases : public CoveringTest {
protected:
    /// Rows of eight equal columns.
    static Values rows_of(std::initializer_list<double> firsts) {
        Values values;
        for (const double first : firsts) values.insert(values.end(), 8, first);
        return values;
    }

    /// A head of eight, whose queries are 0: all keys that one sees weigh the same.
    static void expect_means(AttentionShape shape, std::initializer_list<double> values,
                             std::initializer_list<double> means, const Values& bias = {}) {
        shape.q_len = std::ssize(means);
        shape.kv_len = std::ssize(values);
        shape.head_dim = 8;
        std::vector<Values> inputs{Values(8 * means.size(), 0), Values(8 * values.size(), 1), rows_of(values)};
        if (!bias.empty()) {
            shape.bias.emplace();
            inputs.push_back(bias);
        }
        for (const DataType type : {DataType::f16, DataType::bf16})
            expect_values(*make_attention_task({type, shape}), inputs, {rows_of(means)});
    }
};

TEST_F(AttentionHardCases, AMaskStartsInItsCorner) {
    expect_means({.is_causal = true}, {2, 4, 9, 1}, {2, 3});
    expect_means({.is_causal = true, .corner = Corner::bottom_right}, {2, 4, 9, 1}, {5, 4});
    expect_means({.is_causal = true}, {2, 4}, {2, 3, 3});
    expect_means({.is_causal = true, .corner = Corner::bottom_right}, {2, 4}, {0, 2, 3});
}

TEST_F(AttentionHardCases, AWindowCountsTheDiagonal) {
    expect_means({.is_causal = true, .window = 2}, {2, 4, 8, 16}, {2, 3, 6, 12, 16, 0});
    expect_means({.window = 2}, {2, 4, 9, 17}, {3, 5, 10, 13});
}

TEST_F(AttentionHardCases, ValuesThatNoQuerySeesMayBeNan) {
    expect_means({.is_causal = true, .corner = Corner::bottom_right, .window = 2}, {NAN, 4, 8}, {6});
    expect_means({.is_causal = true}, {4, 8, NAN}, {4, 6});
}

TEST_F(AttentionHardCases, ABiasOfMinusInfinityMasksButTheLowestNumberDoesNot) {
    expect_means({}, {2, 4}, {4, 0, 3, NAN}, {-INFINITY, 0, -INFINITY, -INFINITY, -65504, -65504, NAN, 0});
    const auto task =
        make_attention_task({DataType::bf16, {.q_len = 1, .kv_len = 2, .head_dim = 8, .bias = TensorStorage{}}});
    expect_values(*task, {rows_of({0}), rows_of({1, 1}), rows_of({2, 4}), {-0x1.fep127, -0x1.fep127}}, {rows_of({3})});
}

TEST_F(AttentionHardCases, HugeScoresPickTheLargestOrUnderANegativeScaleTheSmallest) {
    for (const auto& [scale, picked] : {std::pair{0.3F, 5.0}, {-0.3F, 7.0}, {0.0F, 6.0}}) {
        const auto task =
            make_attention_task({DataType::f16, {.q_len = 1, .kv_len = 3, .head_dim = 8}, {.scale = scale}});
        expect_values(*task, {rows_of({60000}), rows_of({60000, 50000, 40000}), rows_of({5, 6, 7})},
                      {rows_of({picked})});
    }
}

TEST_F(AttentionHardCases, ScoresMayGrowSlowlyOrInOneLeapFromAnyLevel) {
    constexpr std::int64_t keys = 700;
    for (const double level : {-400.0, 0.0, 400.0}) {
        for (const double slope : {0.0, 0.0625}) {
            // The last key outweighs all others, so the result is its value.
            Values k(8 * keys, 0), v(8 * keys, 3);
            for (std::int64_t key = 0; key < keys; ++key) {
                k[8 * key] = level;
                k[8 * key + 1] = key + 1 < keys ? slope * static_cast<double>(key) : 100;
            }
            std::fill(v.end() - 8, v.end(), 0);
            const auto task =
                make_attention_task({DataType::f16, {.q_len = 1, .kv_len = keys, .head_dim = 8}, {.scale = 1}});
            expect_values(*task, {rows_of({1}), k, v}, {rows_of({0})});
        }
    }
}

TEST_F(AttentionHardCases, TheKeysOfALastWaveAreSplitAlone) {
    const std::int64_t heads = 2 * candidates().front().device->compute_units + 1;
    const auto task =
        make_attention_task({DataType::f16,
                             {.heads = heads, .q_len = 2, .kv_len = 420, .head_dim = 8, .lse = TensorStorage{}},
                             {.scale = 2}});
    profiler::Bench bench(*task, {});
    for (const Plan& plan : required_plans(*task, {.split_k = 2}))
        EXPECT_EQ(bench.find_fault(profiler::make_contender(plan)), "") << plan.instance().id();
}

TEST_F(AttentionHardCases, WithoutKeysEveryQueryGetsZeros) {
    const auto task =
        make_attention_task({DataType::f16, {.q_len = 2, .kv_len = 0, .head_dim = 8, .lse = TensorStorage{}}});
    expect_values(*task, {rows_of({1, 2})}, {rows_of({0, 0}), {-INFINITY, -INFINITY}});
}

TEST_F(AttentionHardCases, MoreHeadsShareTheirKeysThanATileHasRows) {
    check(*make_attention_task(
        {DataType::f16, {.heads = 194, .kv_heads = 1, .q_len = 1, .kv_len = 20, .head_dim = 8}, {.scale = 2}}));
}

TEST_F(AttentionHardCases, PagesThatDoNotDivideABlockUnderAWindowPastTheKeys) {
    for (const std::int64_t page_size : {14, 24}) {
        const AttentionShape shape{.batch = 3,
                                   .q_len = 86,
                                   .kv_len = 86,
                                   .head_dim = 8,
                                   .window = 34,
                                   .has_kv_lengths = true,
                                   .page_size = page_size};
        check(*make_attention_task({DataType::f16, shape, {.scale = 2}, profiler::Lengths::uneven}));
    }
}

TEST_F(AttentionHardCases, SplitKeysOfAPagedCacheGiveTheSameBitsEachTime) {
    const AttentionShape shape{.batch = 2,
                               .heads = 2,
                               .kv_heads = 1,
                               .q_len = 1,
                               .kv_len = is_emulated() ? 1400 : 9000,
                               .head_dim = 16,
                               .lse = TensorStorage{},
                               .has_kv_lengths = true,
                               .page_size = 16};
    const auto task = make_attention_task({DataType::f16, shape, {.scale = 3}, profiler::Lengths::uneven});
    profiler::Bench bench(*task, {});
    for (const Plan& plan : required_plans(*task, {.split_k = 20})) {
        EXPECT_GT(plan.knobs().split_k, 2) << plan.instance().id();
        EXPECT_EQ(bench.find_fault(profiler::make_contender(plan)), "") << plan.instance().id();
        bench.run(profiler::make_contender(plan));
        const std::vector<double> first = bench.outputs()[0].to_host();
        bench.run(profiler::make_contender(plan));
        EXPECT_EQ(bench.outputs()[0].to_host(), first) << plan.instance().id();
    }
}

}  // namespace
}  // namespace ck::test
