// The ring of stages of the linear kernel. Unlike hopper::Ring, its stages are sized at launch, since scales take room.
#pragma once

#include "ck/kernel/linear/hopper/layout.hpp"

namespace ck::detail::linear {

class Ring {
public:
    /// The address is hidden from the compiler, which would read it from a slow special register in every step.
    CK_DEVICE Ring(const HopperParams& params, std::byte* shared)
        : params_(params),
          base_(hopper::uniform(static_cast<int>(__cvta_generic_to_shared(shared)))),
          offset_(params.stages_offset) {}

    CK_DEVICE void initialize(int producers, int consumer_warps) const {
        CK_UNROLL
        for (int stage = 0; stage < HopperShape::max_stages; ++stage) {
            full(stage).initialize(producers);
            empty(stage).initialize(consumer_warps * params_.sharers);
        }
    }

    CK_DEVICE int stage() const { return stage_; }
    CK_DEVICE const std::byte* data() const {
        return static_cast<const std::byte*>(__cvta_shared_to_generic(address()));
    }
    CK_DEVICE SharedAddress address() const { return base_ + offset_; }

    CK_DEVICE void advance() {
        offset_ += params_.stage_bytes;
        if (++stage_ < params_.stages) return;
        stage_ = 0;
        offset_ = params_.stages_offset;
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
        // Predicated, since a branch would hold up the next wgmma.
        asm volatile(
            "{ .reg .pred own, other; .reg .b32 remote; setp.eq.s32 own, %1, 0; setp.eq.and.s32 other, %2, 2, own;"
            "@own mbarrier.arrive.shared::cta.b64 _, [%0]; mapa.shared::cluster.u32 remote, %0, %3;"
            "@other mbarrier.arrive.shared::cluster.b64 _, [remote]; }" ::"r"(empty(stage).address),
            "r"(hopper::lane_index()), "r"(params_.sharers), "r"(neighbour_)
            : "memory");
    }

private:
    CK_DEVICE Barrier full(int stage) const { return {base_ + stage * Barrier::bytes}; }
    CK_DEVICE Barrier empty(int stage) const { return full(HopperShape::max_stages + stage); }

    const HopperParams& params_;
    SharedAddress base_;
    int offset_;
    int neighbour_ = hopper::uniform(hopper::rank_in_cluster() ^ (params_.sharers - 1));
    int stage_ = 0, phase_ = 0;
};

}  // namespace ck::detail::linear
