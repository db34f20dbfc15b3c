// Stands in for the header of this name, as far as attention uses it.
#pragma once

#include <algorithm>

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

inline void tma_store_4d(const CUtensorMap& map, Coordinates4 at, SharedAddress from) {
    model::store_box(map, at.of, from);
}

inline float raise_positive(float bound, float first, float second) {
    return bit_cast<float>(std::max({bit_cast<int>(bound), bit_cast<int>(first), bit_cast<int>(second)}));
}

inline bool any_lane(bool holds) {
    test::emulator::meet_wave(warp_size, &holds, [](std::span<void* const> lanes) {
        const bool any = std::ranges::any_of(lanes, [](void* lane) { return *static_cast<bool*>(lane); });
        for (void* const lane : lanes) *static_cast<bool*>(lane) = any;
    });
    return holds;
}

inline int from_lane(int value, int source) {
    test::emulator::meet_wave(warp_size, &value, [=](std::span<void* const> lanes) {
        for (void* const lane : lanes) *static_cast<int*>(lane) = *static_cast<int*>(lanes[source]);
    });
    return value;
}

template <int Threads>
void sync_threads_at(int barrier) {
    model::count_thread(barrier, Threads, true);
}

template <int Threads>
void arrive_at(int barrier) {
    model::count_thread(barrier, Threads, false);
}

}  // namespace ck::detail::hopper
