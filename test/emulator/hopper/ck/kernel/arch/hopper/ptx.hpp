// Stands in for the header of this name, as far as attention uses it.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "emulator/hopper_model.hpp"

using CUtensorMap = ck::test::emulator::hopper::TensorMap;

namespace ck::detail {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's names.
inline std::size_t __cvta_generic_to_shared(const void* shared) {
    return test::emulator::hopper::address_of_shared(shared);
}
inline void __syncwarp() {
    test::emulator::meet_wave(32, nullptr, [](std::span<void* const>) {});
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace ck::detail

namespace ck::detail::hopper {

namespace model = test::emulator::hopper;

inline constexpr bool compiling_for_hopper = true;
using SharedAddress = model::Address;
inline constexpr int warp_size = 32, warps_per_group = 4, group_size = warp_size * warps_per_group;

inline int fresh_thread_index() { return gpu::thread_index(); }
inline int lane_index() { return gpu::thread_index() % warp_size; }
inline int warp_index() { return gpu::thread_index() / warp_size; }
inline bool elect_one() { return lane_index() == 0; }

inline int uniform(int value) {
    test::emulator::meet_wave(warp_size, &value, [](std::span<void* const> lanes) {
        for (void* const lane : lanes) {
            if (*static_cast<int*>(lane) != *static_cast<int*>(lanes[0]))
                test::emulator::report_fault("a value is not uniform");
        }
    });
    return value;
}

struct Barrier {
    static constexpr int bytes = 8;
    SharedAddress address;

    void initialize(int arrivals) const { model::initialize_barrier(address, arrivals); }
    void arrive() const { model::arrive(address, 0); }
    /// Clusters are not modelled.
    void arrive_in(int rank) const;
    void arrive_expecting(int transfer_bytes) const { model::arrive(address, transfer_bytes); }
    void wait(int parity) const { model::wait_for_phase(address, parity); }
};

struct Coordinates4 {
    int of[4];
};

inline void tma_load_4d(SharedAddress to, const CUtensorMap& map, Coordinates4 at, Barrier done) {
    model::load_box(to, map, at.of, done.address);
}

inline void tma_prefetch_4d(const CUtensorMap&, Coordinates4) {}
inline void close_store_group() {}
template <int Pending>
void wait_for_stores() {
    static_assert(Pending == 0);
    model::wait_for_stores();
}

template <class Pair>
void store_matrices(SharedAddress row, const Pair* pairs) {
    model::store_matrices(row, {pairs[0].words[0], pairs[1].words[0], pairs[2].words[0], pairs[3].words[0]});
}

inline void prefetch(const CUtensorMap&) {}
inline void publish_barriers() {}
inline void publish_shared_writes() {}
template <int>
void shrink_registers() {}
template <int>
void grow_registers() {}

}  // namespace ck::detail::hopper
