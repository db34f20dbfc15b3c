// Gives each L2 cache of a GPU that has several a run of neighbouring tiles.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail {

/// MI300 and MI350 deal blocks to their dies in turn, and each die has its own L2. Neighbouring tiles share operands,
/// so the blocks that are in flight together are renumbered to give those of one die consecutive numbers.
class CacheRuns {
public:
    CacheRuns() = default;
    /// `run` blocks of each cache are in flight at one time.
    CacheRuns(int caches, int run) : caches_(caches), in_flight_(caches * run) {}

    CK_HOST_DEVICE int worker_of(int block, int blocks) const {
        const int place = in_flight_.divide(block).remainder, first = block - place;
        const auto [turn, cache] = caches_.divide(place);
        const auto [run, longer_runs] = caches_.divide(smaller(in_flight_.divisor(), blocks - first));
        return first + cache * run + smaller(cache, longer_runs) + turn;
    }

private:
    FastDivisor caches_, in_flight_;
};

}  // namespace ck::detail
