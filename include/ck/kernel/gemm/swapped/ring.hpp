// The ring of stages of the swapped GEMM. Unlike hopper::Ring, the blocks that share it are chosen at launch.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"
#include "ck/kernel/gemm/swapped/layout.hpp"

namespace ck::detail::swapped {

using hopper::Barrier;
using hopper::SharedAddress;

template <int StageBytes>
class Ring {
public:
    static constexpr int stages = stages_of(StageBytes);

    /// The blocks from `first_sharer` on load for each other.
    CK_DEVICE Ring(SharedAddress shared, int first_sharer, int sharers)
        : shared_(shared), first_sharer_(first_sharer), sharers_(sharers) {}

    CK_DEVICE void initialize(int consumer_warps) const {
        CK_UNROLL
        for (int stage = 0; stage < stages; ++stage) {
            full(stage).initialize(1);
            empty(stage).initialize(consumer_warps * sharers_);
        }
    }

    CK_DEVICE int stage() const { return stage_; }
    CK_DEVICE SharedAddress data() const { return shared_ + barrier_bytes + stage_ * StageBytes; }

    CK_DEVICE void advance() {
        if (++stage_ == stages) {
            stage_ = 0;
            phase_ ^= 1;
        }
    }

    /// Producer: returns the barrier that the stage's loads must signal.
    CK_DEVICE Barrier acquire(int bytes, bool was_used) const {
        if (was_used) empty(stage_).wait(phase_ ^ 1);
        full(stage_).arrive_expecting(bytes);
        return full(stage_);
    }

    CK_DEVICE void wait_until_full() const { full(stage_).wait(phase_); }

    /// Called by a whole consumer warp.
    CK_DEVICE void release(int stage) const {
        if (hopper::lane_index() < sharers_) empty(stage).arrive_in(first_sharer_ + hopper::lane_index());
    }

private:
    CK_DEVICE Barrier full(int stage) const { return {shared_ + stage * Barrier::bytes}; }
    CK_DEVICE Barrier empty(int stage) const { return full(max_stages + stage); }

    SharedAddress shared_;
    int first_sharer_, sharers_;
    int stage_ = 0;
    int phase_ = 0;
};

}  // namespace ck::detail::swapped
