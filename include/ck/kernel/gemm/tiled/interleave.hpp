// A steady step of v2 on AMD, with its memory instructions spread evenly among its matrix instructions. Left alone the
// compiler bunches each kind together, and the matrix unit idles while a wave issues the others.
#pragma once

#include "ck/kernel/arch/gpu.hpp"

namespace ck::detail::tiled {

template <int Count, class Act>
CK_DEVICE void for_each_index(Act act) {
    [&]<int... Index>(std::integer_sequence<int, Index...>) CK_INLINE_LAMBDA {
        (act(std::integral_constant<int, Index>{}), ...);
    }(std::make_integer_sequence<int, Count>{});
}

/// Each substep reads the next one's fragments. All but the last share the moves that write `stage` to the other buffer
/// and fetch it anew, and the last has the barrier.
template <class Loop>
CK_DEVICE void run_interleaved_step(Loop& loop, typename Loop::Stage& stage, typename Loop::Fragments& current,
                                    int buffer) {
    constexpr int last = Loop::substeps - 1, parts = larger(last, 1);
    for_each_index<Loop::substeps>([&](auto substep) CK_INLINE_LAMBDA {
        constexpr bool is_last = substep() == last;
        constexpr int first_refill = smaller(substep(), parts) * Loop::refills / parts;
        constexpr int refills = smaller(substep() + 1, parts) * Loop::refills / parts - first_refill;
        constexpr int early_reads = is_last ? 0 : Loop::reads, moves = Loop::reads + refills + (is_last ? 1 : 0);
        typename Loop::Fragments next;
        for_each_index<moves + 1>([&](auto index) CK_INLINE_LAMBDA {
            constexpr int move = index(), refill = move - early_reads;
            constexpr int first = move * Loop::multiplications / (moves + 1),
                          end = (move + 1) * Loop::multiplications / (moves + 1);
            loop.template hold_whole<first, end>(current);
            loop.template multiply<first, end>(current.a, current.b);
            if constexpr (refill < 0) {
                loop.template read_one<move>(next, substep() + 1, buffer);
            } else if constexpr (refill < refills) {
                loop.template refill<first_refill + refill>(stage, buffer ^ 1);
            } else if constexpr (is_last && refill == refills) {
                gpu::hold_schedule();
                gpu::block_barrier();
            } else if constexpr (move < moves) {
                loop.template read_one<refill - refills - 1>(next, 0, buffer ^ 1);
            }
            gpu::hold_schedule();
        });
        current = next;
    });
}

}  // namespace ck::detail::tiled
