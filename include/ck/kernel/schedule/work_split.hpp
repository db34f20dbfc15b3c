// How the K steps of a problem's tiles are dealt out: whole tiles, split-K or stream-K.
//
// The first tiles are computed whole. The steps of the others are laid end to end and cut into even shares. Each piece
// of a tile, a segment, leaves its sums in a slot of the workspace, and a second pass adds the slots of a tile in
// order. Nothing waits, nothing needs clearing, and the result repeats exactly.
//
// Neighbouring workers take the same steps of neighbouring tiles, and so read one operand together. An H100 serves such
// reads of two neighbouring multiprocessors as one.
#pragma once

#include <numeric>

#include "ck/instances/instance.hpp"
#include "ck/kernel/core/common.hpp"

namespace ck::detail {

struct Segment {
    static constexpr int no_slot = -1;

    int tile;
    int first_step, steps;  // not set for a whole tile, whose steps depend on its group
    int slot;

    CK_HOST_DEVICE bool is_whole() const { return slot == no_slot; }
};

struct SlotRange {
    int first, count;
};

class WorkSplit {
public:
    WorkSplit() = default;

    /// Shares are cut from `period_tiles` tiles at a time, `period_shares` from each such period.
    WorkSplit(int tiles, int steps, int shared_tiles, int period_tiles, int period_shares)
        : whole_tiles_(tiles - shared_tiles),
          shares_(shared_tiles / period_tiles * period_shares),
          periods_(larger(shared_tiles / period_tiles, 1)),
          period_tiles_(period_tiles),
          steps_(steps),
          period_shares_(period_shares),
          share_steps_(period_tiles * steps / period_shares),
          longer_shares_(period_tiles * steps % period_shares) {}

    static WorkSplit none(int tiles) { return {tiles, 1, 0, 1, 1}; }

    /// The split that knobs describe once their values are settled.
    static WorkSplit from(const Knobs& settled, int tiles, int steps) {
        const int slices = settled.split_k.value_or(1), blocks = settled.stream_k_blocks.value_or(0);
        if (slices > 1) return {tiles, steps, tiles, 1, slices};
        if (blocks == 0) return none(tiles);
        const int shared = tiles % blocks;
        const int periods = std::gcd(shared, blocks);
        return {tiles, steps, shared, shared / periods, blocks / periods};
    }

    CK_HOST_DEVICE int whole_tiles() const { return whole_tiles_; }
    CK_HOST_DEVICE int shared_tiles() const { return shares_ == 0 ? 0 : periods_.divisor() * period_tiles_; }
    /// A unit is a whole tile or a share. One worker does all of it.
    CK_HOST_DEVICE int units() const { return whole_tiles_ + shares_; }
    CK_HOST_DEVICE int slots() const { return shares_ == 0 ? 0 : periods_.divisor() * period_slots(); }
    int longest_share() const { return share_steps_ + (longer_shares_ > 0 ? 1 : 0); }

    /// A share is no longer than a tile, so it has one segment or two. If `second` is absent, it has no steps.
    CK_HOST_DEVICE Segment segment(int unit, bool second) const {
        if (unit < whole_tiles_) return {unit, 0, second ? 0 : 1, Segment::no_slot};
        const auto [share, period] = periods_.divide(unit - whole_tiles_);
        const int length = share_steps_ + (share < longer_shares_ ? 1 : 0);
        const auto [first_tile, first_step] = steps_.divide(share * share_steps_ + smaller(share, longer_shares_));
        const int first_length = smaller(length, steps_.divisor() - first_step);
        const int tile = first_tile + (second ? 1 : 0);
        return {.tile = whole_tiles_ + period * period_tiles_ + tile,
                .first_step = second ? 0 : first_step,
                .steps = second ? length - first_length : first_length,
                .slot = period * period_slots() + share + tile};
    }

    /// The slots of a shared tile, in the order of K.
    CK_HOST_DEVICE SlotRange slots_of(int tile) const {
        const int period = (tile - whole_tiles_) / period_tiles_, in_period = (tile - whole_tiles_) % period_tiles_;
        const int first = share_of(in_period * steps_.divisor());
        const int last = share_of((in_period + 1) * steps_.divisor() - 1);
        return {period * period_slots() + first + in_period, last - first + 1};
    }

private:
    CK_HOST_DEVICE int period_slots() const { return period_shares_ + period_tiles_ - 1; }

    CK_HOST_DEVICE int share_of(int step) const {
        return step < longer_shares_ * (share_steps_ + 1) ? step / (share_steps_ + 1)
                                                          : (step - longer_shares_) / share_steps_;
    }

    int whole_tiles_ = 0;
    int shares_ = 0;
    FastDivisor periods_;
    int period_tiles_ = 1;
    FastDivisor steps_;
    int period_shares_ = 1;
    int share_steps_ = 1;
    int longer_shares_ = 0;
};

/// The segments of one worker, which takes every `workers`-th unit.
class SegmentQueue {
public:
    CK_HOST_DEVICE SegmentQueue(int worker, int workers) : half_units_(2 * worker), workers_(workers) {}

    /// False when there is none left.
    CK_HOST_DEVICE bool pop(const WorkSplit& split, Segment& segment) {
        for (int unit = half_units_ >> 1; unit < split.units(); unit = half_units_ >> 1) {
            const bool second = (half_units_ & 1) != 0;
            segment = split.segment(unit, second);
            half_units_ = segment.is_whole() || second ? 2 * (unit + workers_) : half_units_ + 1;
            if (segment.steps > 0) return true;
        }
        return false;
    }

private:
    int half_units_;  // twice the unit, plus one for its second segment
    int workers_;
};

/// Keeps every count above, doubled and with a stride added, within an int.
inline constexpr int max_units = 1 << 28;

}  // namespace ck::detail
