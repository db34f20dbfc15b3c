// The LDS bank conflicts of the tiled kernel's 16-byte accesses, counted from its own address arithmetic.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "ck/kernel/gemm/tiled/instance.hpp"

namespace ck::detail::tiled {
namespace {

/// The lanes that LDS serves together, as masks that repeat for the second half of a wave.
struct Banks {
    int bytes;
    std::vector<std::uint32_t> phases;
};

const Banks neighbours{128, {0xff, 0xff00, 0xff0000, 0xff000000}};
const Banks gfx942_reads{128, {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000}};
const Banks gfx950_reads{256, {0x0ff0f00f, 0xf00f0ff0}};

/// The most different pieces that one phase wants from the same banks. 1 is no conflict.
template <class OffsetOf>
int ways(const Banks& banks, int threads, OffsetOf offset_of) {
    std::size_t most = 0;
    for (int first = 0; first < threads; first += 32) {
        for (const std::uint32_t phase : banks.phases) {
            std::map<int, std::set<int>> wanted;
            for (int lane = 0; lane < 32; ++lane) {
                if ((phase >> lane & 1) == 0) continue;
                const int offset = offset_of(first + lane);
                wanted[offset % banks.bytes].insert(offset);
                most = std::max(most, wanted[offset % banks.bytes].size());
            }
        }
    }
    return static_cast<int>(most);
}

template <class Loop, class Side, class Lds = typename Side::Lds>
int read_ways(const Banks& banks) {
    using Reads = typename Side::Reads;
    constexpr int wave = Loop::Multiplier::wave, waves = Side::lines / (Reads::side * Reads::repeats);
    int most = 0;
    for (int slot = 0; slot < Reads::slots; ++slot) {
        most = std::max(most, ways(banks, waves * wave, [&](int thread) {
                            return Lds::moved(Lds::offset(Reads::of_lane(thread / wave, thread % wave)),
                                              Reads::of_slot(slot));
                        }));
    }
    return most;
}

template <DataType Type, Config Tuning>
struct Spec : GemmSpec<Matrix<Type, Layout::row>, Matrix<Type, Layout::col>, Matrix<Type, Layout::row>> {
    static constexpr Config config = Tuning;
};

/// A convolution lays its tiles out as a GEMM does, and so do the other layouts once they are in LDS.
template <DataType Type, Unit Multiplier, Tile Size, Extent Waves, Pipeline Kind = Pipeline::v2>
using LoopOf = typename GemmKernel<
    Spec<Type, Config{Multiplier, Size, Waves, {16 / size_of(Type), 16 / size_of(Type), 4}, Kind}>>::Loop;

template <class Loop>
void expect_no_conflicts(const Banks& reads) {
    SCOPED_TRACE(
        text("unit ", static_cast<int>(Loop::unit), ", tile ", Loop::tile_m, "x", Loop::tile_n, "x", Loop::tile_k));
    EXPECT_EQ((read_ways<Loop, typename Loop::A>(reads)), 1);
    EXPECT_EQ((read_ways<Loop, typename Loop::B>(reads)), 1);
    using Copies = typename Loop::A::Copies;
    EXPECT_EQ(ways(neighbours, Loop::threads, [](int thread) { return Copies::offset(Copies::of_thread(thread)); }), 1);
}

using enum DataType;
using enum Unit;

TEST(BankConflicts, NoneOnGfx942) {
    expect_no_conflicts<LoopOf<f16, mfma32, {256, 256, 32}, {2, 4}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<f16, mfma32, {256, 128, 32}, {2, 2}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<f16, mfma32, {128, 64, 64}, {2, 2}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<f16, mfma16, {64, 64, 32}, {2, 2}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<f16, mfma16, {128, 128, 64}, {2, 2}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<f16, mfma16, {32, 64, 128}, {1, 4}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<f32, mfma32, {128, 128, 16}, {2, 2}>>(gfx942_reads);
    expect_no_conflicts<LoopOf<i8, mfma32x16, {256, 128, 64}, {2, 2}>>(gfx942_reads);
}

TEST(BankConflicts, NoneOnGfx950) {
    expect_no_conflicts<LoopOf<f16, mfma32wide, {256, 256, 32}, {2, 4}, Pipeline::v4>>(gfx950_reads);
    expect_no_conflicts<LoopOf<f16, mfma32wide, {256, 128, 64}, {2, 2}>>(gfx950_reads);
    expect_no_conflicts<LoopOf<f16, mfma16wide, {64, 64, 32}, {2, 2}>>(gfx950_reads);
    expect_no_conflicts<LoopOf<f16, mfma16wide, {128, 256, 64}, {2, 4}, Pipeline::v4>>(gfx950_reads);
    expect_no_conflicts<LoopOf<f16, mfma16wide, {32, 64, 128}, {1, 4}>>(gfx950_reads);
    expect_no_conflicts<LoopOf<f8_ocp, mfma32x64, {256, 128, 128}, {2, 2}>>(gfx950_reads);
}

TEST(BankConflicts, NoneWhereNeighboursAreServedTogether) {
    expect_no_conflicts<LoopOf<f16, wmma11, {128, 128, 32}, {2, 4}>>(neighbours);
    expect_no_conflicts<LoopOf<f16, wmma12, {128, 128, 32}, {2, 4}>>(neighbours);
}

TEST(BankConflicts, PaddedRowsWouldHaveThem) {
    using Loop = LoopOf<f16, mfma16, {128, 128, 64}, {2, 2}>;
    EXPECT_EQ((read_ways<Loop, Loop::A, PaddedTile<F16, 128, 64, true, 16>>(gfx942_reads)), 2);
}

}  // namespace
}  // namespace ck::detail::tiled
