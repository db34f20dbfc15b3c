// Settles the knobs that split K, from a kernel family's own idea of what things cost.
#pragma once

#include <climits>

#include "ck/kernel/schedule/work_split.hpp"

namespace ck::detail {

/// All times are in seconds.
struct SplitCosts {
    int tiles;
    int steps;    // of one tile
    int workers;  // that run at once
    double step;
    double tile;       // what a whole tile costs beyond its steps
    double segment;    // what a segment costs beyond its steps
    double slot;       // to add one slot in the second pass
    double reduction;  // to start the second pass
    double memory;     // to move the operands once
    /// Under stream-K, neighbouring tiles are at different steps, so they no longer find each other's operands in the
    /// cache. This is for each shared step.
    double refetch = 0;
    /// The share of the shorter of computing and moving that the longer does not hide, when the two are equal.
    double friction = 0.15;
    /// A step when every worker is busy, if that is longer.
    double shared_step = 0;
};

struct SplitChoice {
    Knobs knobs;
    double seconds;
};

/// Cuts the request down to what the problem allows: each share needs a step.
inline SplitChoice price_split(const SplitCosts& costs, int slices, int blocks) {
    slices = larger(smaller(smaller(slices, costs.steps), max_units / costs.tiles), 1);
    blocks = smaller(blocks == Knobs::all_blocks ? costs.workers : blocks, max_units / 2);
    if (blocks > 0) {
        const std::int64_t shared_steps = std::int64_t{costs.tiles % blocks} * costs.steps;
        if (shared_steps < blocks || shared_steps > INT_MAX) blocks = 0;
    }
    const Knobs knobs{.split_k = slices, .stream_k_blocks = blocks};
    const WorkSplit split = WorkSplit::from(knobs, costs.tiles, costs.steps);
    const int shares = split.units() - split.whole_tiles();
    // What was idle without the split, and how much of that it puts to work.
    const int idle = costs.workers - costs.tiles;
    const double crowding = idle > 0 && shares > 0 ? smaller(1.0, larger(shares - costs.tiles, 0) / double(idle)) : 0;
    const double shared_step = costs.step + crowding * larger(costs.shared_step - costs.step, 0.0);
    const double computing = ceil_div(split.whole_tiles(), costs.workers) * (costs.steps * costs.step + costs.tile) +
                             ceil_div(shares, costs.workers) * (split.longest_share() * shared_step +
                                                                costs.segment * (split.slots() > shares ? 2 : 1));
    const double reducing = shares == 0 ? 0 : costs.reduction + split.slots() * costs.slot;
    const double moving =
        costs.memory + (split.slots() > shares ? costs.refetch * split.shared_tiles() * costs.steps : 0);
    const double longer = larger(computing, moving), shorter = smaller(computing, moving);
    return {knobs, longer + costs.friction * shorter * shorter / longer + reducing};
}

inline SplitChoice choose_split(const SplitCosts& costs, const Knobs& requested) {
    SplitChoice best = price_split(costs, requested.split_k.value_or(1), requested.stream_k_blocks.value_or(0));
    if (requested.split_k || requested.stream_k_blocks) return best;
    // A split needs a workspace, so it must win clearly.
    double to_beat = 0.96 * best.seconds;
    const auto consider = [&](const SplitChoice& other) {
        if (other.seconds >= to_beat) return;
        best = other;
        to_beat = other.seconds;
    };
    for (int waves = 1; waves <= 3; ++waves) consider(price_split(costs, waves * costs.workers / costs.tiles, 0));
    for (int slices = costs.workers / costs.tiles / 2; slices > 1; slices /= 2) consider(price_split(costs, slices, 0));
    consider(price_split(costs, 1, Knobs::all_blocks));
    return best;
}

/// For groups that differ in depth, or whose kernel cannot split them.
inline constexpr Knobs no_split{.split_k = 1};

}  // namespace ck::detail
