// One tile of a permute on the CPU.
#pragma once

#include "ck/kernel/arch/cpu/instruction_sets.hpp"
#include "ck/kernel/permute/spec.hpp"

namespace ck::detail::cpu {

struct PermuteConfig {
    Isa isa;
    /// The most KiB in a tile.
    int tile;
};

/// Unlike a GPU's, a tile at an edge is cut short, so that no two threads write one element.
struct PermuteTile {
    const std::byte* in;
    std::byte* out;
    Box sides;
    /// The output is too large to stay in the cache, and so is written past it.
    bool streams = false;
};

/// Nested loops, the fastest first, that keep two offsets.
class Loops {
public:
    void add(int length, std::int64_t from_step, std::int64_t to_step) {
        if (length > 1) levels_[rank_++] = {length, from_step, to_step};
    }

    /// Calls visit(from, to) for each turn.
    template <class Visit>
    [[gnu::always_inline]] void run(Visit visit) const {
        int turns[max_permute_rank] = {};
        const Level inner = levels_[0];
        for (std::int64_t from = 0, to = 0;;) {
            for (int i = 0; i < inner.length; ++i) visit(from + i * inner.from_step, to + i * inner.to_step);
            int level = 1;
            for (; level < rank_ && ++turns[level] == levels_[level].length; ++level) {
                turns[level] = 0;
                from -= (levels_[level].length - 1) * levels_[level].from_step;
                to -= (levels_[level].length - 1) * levels_[level].to_step;
            }
            if (level >= rank_) return;
            from += levels_[level].from_step;
            to += levels_[level].to_step;
        }
    }

private:
    struct Level {
        int length = 1;
        std::int64_t from_step = 0, to_step = 0;
    };

    Level levels_[max_permute_rank];
    int rank_ = 0;
};

}  // namespace ck::detail::cpu
