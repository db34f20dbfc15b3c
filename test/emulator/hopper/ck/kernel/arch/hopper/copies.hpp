// Stands in for the header of this name, as far as attention uses it.
#pragma once

#include "ck/kernel/arch/hopper/ptx.hpp"

namespace ck::detail::hopper {

template <int Threads>
void sync_threads_at(int barrier) {
    model::count_thread(barrier, Threads, true);
}

template <int Threads>
void arrive_at(int barrier) {
    model::count_thread(barrier, Threads, false);
}

}  // namespace ck::detail::hopper
