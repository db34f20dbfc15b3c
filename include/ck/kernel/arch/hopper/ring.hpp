// The ring of stages through which the producer hands operand tiles to the consumers.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

/// Each role keeps its own position, and carries it from one tile to the next.
template <int Stages, int StageBytes, int ClusterSize>
class Ring {
public:
    static constexpr int barrier_bytes = 2 * Stages * Barrier::bytes;

    CK_DEVICE Ring(SharedAddress stages, SharedAddress barriers) : stages_(stages), barriers_(barriers) {}

    /// A stage is free once `consumer_warps` of every block in the cluster have released it. One elected thread does
    /// all of this: spread over lanes, each barrier would take a turn of a loop and a fence.
    CK_DEVICE void initialize(int consumer_warps) const {
        CK_UNROLL
        for (int stage = 0; stage < Stages; ++stage) {
            full(stage).initialize(1);
            empty(stage).initialize(consumer_warps * ClusterSize);
        }
    }

    CK_DEVICE int stage() const { return stage_; }
    CK_DEVICE SharedAddress data() const { return stages_ + stage_ * StageBytes; }

    CK_DEVICE void advance() {
        if (++stage_ == Stages) {
            stage_ = 0;
            phase_ ^= 1;
        }
    }

    CK_DEVICE void skip(int steps) {
        const int position = stage_ + steps;
        stage_ = position % Stages;
        phase_ ^= position / Stages & 1;
    }

    /// Producer: waits until the stage is free, and returns the barrier that its loads must signal.
    CK_DEVICE Barrier acquire(int bytes) const {
        empty(stage_).wait(phase_ ^ 1);
        full(stage_).arrive_expecting(bytes);
        return full(stage_);
    }

    /// Producer: keeps the block alive until the other blocks of the cluster have made their last arrival on it.
    CK_DEVICE void drain() {
        if constexpr (ClusterSize > 1) {
            for (int i = 0; i < Stages; ++i, advance()) empty(stage_).wait(phase_ ^ 1);
        }
    }

    CK_DEVICE void wait_until_full() const { full(stage_).wait(phase_); }

    /// Called by a whole consumer warp.
    CK_DEVICE void release(int stage) const {
        if constexpr (ClusterSize == 1) {
            if (lane_index() == 0) empty(stage).arrive();
        } else {
            if (lane_index() < ClusterSize) empty(stage).arrive_in(lane_index());
        }
    }

    /// Called by a whole consumer warp that has no use for these steps.
    CK_DEVICE void pass_on(int steps) {
        CK_NO_UNROLL
        for (int step = 0; step < steps; ++step, advance()) {
            wait_until_full();
            __syncwarp();
            release(stage_);
        }
    }

private:
    CK_DEVICE Barrier full(int stage) const { return {barriers_ + stage * Barrier::bytes}; }
    CK_DEVICE Barrier empty(int stage) const { return {barriers_ + (Stages + stage) * Barrier::bytes}; }

    SharedAddress stages_, barriers_;
    int stage_ = 0;
    int phase_ = 0;
};

}  // namespace ck::detail::hopper
