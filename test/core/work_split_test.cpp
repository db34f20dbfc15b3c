// Properties of the ways in which work is dealt out, on seeded random cases.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "ck/kernel/schedule/tile_order.hpp"
#include "ops/gemm/split_choice.hpp"

namespace ck::detail {
namespace {

int up_to(std::mt19937& random, int limit) { return 1 + static_cast<int>(random() % limit); }

TEST(WorkSplit, CoversEachStepOnceAndOrdersTheSlotsOfATileByK) {
    std::mt19937 random(7);
    for (int round = 0; round < 3000; ++round) {
        const int tiles = up_to(random, 60), steps = up_to(random, 40), workers = up_to(random, 30);
        const SplitCosts costs{tiles, steps, workers, 1, 1, 1, 1, 1, 1};
        const Knobs knobs =
            (round % 2 == 0 ? price_split(costs, up_to(random, 50), 0) : price_split(costs, 1, up_to(random, 70)))
                .knobs;
        const WorkSplit split = WorkSplit::from(knobs, tiles, steps);

        std::vector<std::map<int, Segment>> by_first_step(tiles);
        std::set<int> slots;
        for (int worker = 0; worker < workers; ++worker) {
            SegmentQueue queue(worker, workers);
            for (Segment segment{}; queue.pop(split, segment);) {
                ASSERT_TRUE(by_first_step.at(segment.tile).emplace(segment.first_step, segment).second);
                ASSERT_TRUE(segment.is_whole() || (slots.insert(segment.slot).second && segment.slot < split.slots()));
            }
        }
        for (int tile = 0; tile < tiles; ++tile) {
            if (tile < split.whole_tiles()) {
                ASSERT_TRUE(by_first_step[tile].size() == 1 && by_first_step[tile].at(0).is_whole());
                continue;
            }
            const SlotRange range = split.slots_of(tile);
            int step = 0, slot = range.first;
            for (const auto& [first, segment] : by_first_step[tile]) {
                ASSERT_EQ(first, std::exchange(step, first + segment.steps));
                ASSERT_EQ(segment.slot, slot++);
            }
            ASSERT_EQ(step, steps);
            ASSERT_EQ(slot, range.first + range.count);
        }
    }
}

TEST(TileOrder, VisitsEachTileOnce) {
    std::mt19937 random(8);
    for (int round = 0; round < 500; ++round) {
        const Extent tiles{up_to(random, 20), up_to(random, 20)};
        const int entries = up_to(random, 3);
        const TileOrder order(tiles, entries, up_to(random, tiles.m));
        std::set<std::array<int, 3>> seen;
        for (int number = 0; number < order.count(); ++number) {
            const auto [entry, row, column] = order[number];
            ASSERT_TRUE(entry < entries && row < tiles.m && column >= 0 && column < tiles.n);
            seen.insert({entry, row, column});
        }
        ASSERT_EQ(std::ssize(seen), entries * tiles.size());
    }
}

TEST(FastDivisor, AgreesWithDivisionUpToTheLargestInt) {
    std::mt19937 random(9);
    for (int round = 0; round < 100000; ++round) {
        const int divisor = up_to(random, INT_MAX >> round % 31),
                  value = INT_MAX - up_to(random, INT_MAX >> round % 29) + 1;
        ASSERT_EQ(FastDivisor(divisor).divide(value).quotient, value / divisor) << value << " / " << divisor;
    }
}

}  // namespace
}  // namespace ck::detail
