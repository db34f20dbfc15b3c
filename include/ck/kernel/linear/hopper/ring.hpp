// The ring of stages of the linear kernel. Unlike hopper::Ring, its stages are sized at launch, since scales take room.
#pragma once

#include "ck/kernel/linear/hopper/layout.hpp"

namespace ck::detail::linear {

class Ring {
public:
    CK_DEVICE Ring(const HopperParams& params, std::byte* shared, int stages_offset)
        : params_(params), shared_(shared), first_(stages_offset), offset_(stages_offset) {}

    CK_DEVICE void initialize(int producers, int consumer_warps) const {
        CK_UNROLL
        for (int stage = 0; stage < HopperShape::max_stages; ++stage) {
            full(stage).initialize(producers);
            empty(stage).initialize(consumer_warps * params_.sharers);
        }
    }

    CK_DEVICE int stage() const { return stage_; }
    CK_DEVICE const std::byte* data() const { return shared_ + offset_; }
    CK_DEVICE SharedAddress address() const { return base() + offset_; }

    CK_DEVICE void advance() {
        offset_ += params_.stage_bytes;
        if (++stage_ < params_.stages) return;
        stage_ = 0;
        offset_ = first_;
        phase_ ^= 1;
    }

    /// Producer: waits until the stage is free, and returns the barrier that its loads must signal.
    CK_DEVICE Barrier acquire() const {
        empty(stage_).wait(phase_ ^ 1);
        return full(stage_);
    }

    /// Producer: keeps the block alive until its neighbour has made its last arrival on it.
    CK_DEVICE void drain() {
        for (int i = 0; params_.sharers > 1 && i < params_.stages; ++i, advance()) acquire();
    }

    CK_DEVICE void wait_until_full() const { full(stage_).wait(phase_); }

    /// Called by a whole consumer warp.
    CK_DEVICE void release(int stage) const {
        const int lane = hopper::lane_index();
        if (lane < params_.sharers) empty(stage).arrive_in(params_.sharers > 1 ? lane : hopper::rank_in_cluster());
    }

private:
    CK_DEVICE SharedAddress base() const { return static_cast<SharedAddress>(__cvta_generic_to_shared(shared_)); }
    CK_DEVICE Barrier full(int stage) const { return {base() + stage * Barrier::bytes}; }
    CK_DEVICE Barrier empty(int stage) const { return full(HopperShape::max_stages + stage); }

    const HopperParams& params_;
    std::byte* shared_;
    int first_, offset_;
    int stage_ = 0, phase_ = 0;
};

}  // namespace ck::detail::linear
