// The tuning parameters of the Hopper kernel, and everything that follows from them.
#pragma once

#include "ck/kernel/arch/hopper/wgmma.hpp"

namespace ck::detail::hopper {

enum class Schedule {
    /// The consumer warpgroups share one tile along M, and store it before they start the next.
    cooperative,
    /// The same, but the finished tile waits in registers and is stored a piece at a time during the next main loop.
    deferred,
    /// Two consumer warpgroups each own whole tiles and take turns, so that one stores while the other multiplies.
    pingpong,
};

struct Config {
    /// With M under 64, wgmma still reads 64 rows. Those past the tile hold other data, and their sums are dropped.
    Extent tile;
    /// Blocks of a cluster work on neighbouring tiles and multicast the operand that they share.
    Extent cluster{1, 1};
    Schedule schedule = Schedule::cooperative;
    /// With 2, a block takes half of the shared memory, and the next kernel's can start beside it.
    int blocks = 1;
    /// The most bytes of a row that are stored at once. Fewer leave more registers for Ds, and more room for stages.
    int piece = 128;
    /// For a convolution: the taps along W that one load of the source serves. Each reads it one pixel further on.
    int taps = 1;
};

/// One step along K fills one row of the 128-byte swizzle.
inline constexpr int step_bytes = 128;
/// Rows of the output that one warp holds for each wgmma.
inline constexpr int warp_rows = wgmma_rows / warps_per_group;

/// The pixels that are loaded after a tile, for its later taps. They fill a swizzle atom.
inline constexpr int halo_lines = 8;

/// A multiprocessor has 228 KiB, of which each block gives up one.
constexpr int max_shared_bytes(int blocks) { return (228 / blocks - 1) << 10; }

struct Shape {
    // nvcc cannot evaluate the initialisers below without a constructor.
    constexpr Shape(Config tuning, DataType input, DataType output, bool a_k_major)
        : config(tuning),
          type(input),
          element_bytes(size_of(input)),
          out_bytes(size_of(output)),
          passes(a_k_major ? tuning.taps : 1) {}

    Config config;
    DataType type;  // that wgmma multiplies
    int element_bytes;
    int out_bytes;
    /// The tiles of B in a stage, one for each tap. Backward for weights the taps lie side by side in one tile instead.
    int passes;

    int depth = step_bytes / element_bytes;
    /// wgmma keeps fp8 sums in about 14 bits, so each step's are added to f32 sums apart.
    bool promotes = element_bytes == 1 && type != DataType::i8;
    bool pingpong = config.schedule == Schedule::pingpong;
    int groups_per_tile = pingpong || config.tile.m <= 64 ? 1 : config.tile.m == 192 ? 3 : 2;
    int consumer_groups = pingpong ? 2 : groups_per_tile;
    int threads = group_size * (1 + consumer_groups);
    /// The wgmmas that one warpgroup stacks along M.
    int row_steps = ceil_div(config.tile.m, wgmma_rows* groups_per_tile);

    /// Of a thread. With several consumer groups the producer gives up its own, and for the largest tiles all it can.
    int sum_registers = row_steps * config.tile.n / 2;
    int held_registers = config.schedule == Schedule::deferred ? sum_registers * out_bytes / 4 : 0;
    /// Outside a cluster, the compiler keeps less of the producer's state in uniform registers.
    bool producer_gives_all = sum_registers + held_registers >= 192 && config.cluster.size() > 1;
    int producer_registers = consumer_groups == 3 ? 32 : producer_gives_all ? 24 : 40;
    int consumer_registers = consumer_groups == 1   ? 256 / config.blocks
                             : consumer_groups == 2 ? (504 - producer_registers) / 2
                                                    : 160;

    // Each warp stores its rows in pieces, through two buffers of its own.
    int piece_columns = smaller(config.tile.n % 64 == 0   ? 64
                                : config.tile.n % 32 == 0 ? 32
                                                          : 16,
                                config.piece / out_bytes);
    int piece_row_bytes = piece_columns * out_bytes;
    int piece_bytes = warp_rows * piece_row_bytes;
    int staging_bytes = consumer_groups * warps_per_group * 2 * piece_bytes;

    int a_lines = config.tile.m + (passes > 1 ? halo_lines : 0);
    int b_lines = config.taps > passes ? config.tile.n / config.taps + halo_lines : config.tile.n;
    int a_bytes = a_lines * step_bytes;
    int b_bytes = b_lines * step_bytes;
    int stage_bytes = a_bytes + passes * b_bytes;
    int barrier_bytes = 512;
    int stages = smaller((max_shared_bytes(config.blocks) - staging_bytes - barrier_bytes) / stage_bytes, 24);

    // The layout of shared memory: stages, staging buffers, barriers.
    int staging_offset = stages * stage_bytes;
    int barrier_offset = staging_offset + staging_bytes;
    int shared_bytes = barrier_offset + barrier_bytes;

    constexpr Tile cluster_tile() const {
        return {config.tile.m * config.cluster.m, config.tile.n * config.cluster.n, depth};
    }
};

}  // namespace ck::detail::hopper
