// The five K loops. `loop` is a MainLoop, and `steps` is at least 1.
#pragma once

#include "ck/kernel/gemm/tiled/interleave.hpp"
#include "ck/kernel/gemm/tiled/pipeline_kinds.hpp"

namespace ck::detail::tiled {

/// One LDS buffer behind a ring of `Prefetch` tiles in registers. `multiply_substep` is given each substep's fragments.
template <int Prefetch, class Loop, class MultiplySubstep>
CK_DEVICE void run_single_buffered(Loop& loop, int steps, MultiplySubstep multiply_substep) {
    typename Loop::Stage ring[Prefetch] = {};
    loop.template fetch<true>(ring[0]);
    CK_UNROLL
    for (int i = 1; i < Prefetch; ++i) {
        if (i < steps) loop.fetch(ring[i]);
    }
    loop.commit(ring[0]);

    // Unrolled, because registers cannot be indexed at run time.
    const auto round = [&](int left) CK_INLINE_LAMBDA {
        CK_UNROLL
        for (int i = 0; i < Prefetch; ++i) {
            if (i >= left) continue;
            if (i + Prefetch < left) loop.fetch(ring[i]);
            gpu::block_barrier();
            CK_UNROLL
            for (int substep = 0; substep < Loop::substeps; ++substep) multiply_substep(loop.read(substep));
            if (i + 1 == left) continue;
            // Else the multiplications sink below the wait for the next tile.
            gpu::hold_schedule();
            gpu::block_barrier();
            loop.commit(ring[(i + 1) % Prefetch]);
        }
    };
    int left = steps;
    if constexpr (Loop::is_amd_matrix && Prefetch > 1) {
        // After a fetch that may be skipped, the compiler waits for all loads. So the steady rounds have no conditions.
        CK_NO_UNROLL
        for (; left >= 2 * Prefetch; left -= Prefetch) round(2 * Prefetch);
    }
    CK_NO_UNROLL
    for (; left > 0; left -= Prefetch) round(left);
}

/// One step of a loop with several LDS buffers. Fragments are read a substep ahead, so the step's only barrier comes
/// before its last multiplication, which hides the next step's first read. `refill(part, parts)` may write the buffer
/// of the step before, and after `settle()` the thread's own writes to `next_buffer` must be done.
template <class Loop, class Refill, class Settle>
CK_DEVICE void run_overlapped_step(Loop& loop, typename Loop::Fragments& current, int buffer, int next_buffer,
                                   Refill refill, Settle settle) {
    constexpr int last = Loop::substeps - 1, parts = larger(last, 1);
    CK_UNROLL
    for (int substep = 0; substep <= last; ++substep) {
        typename Loop::Fragments next;
        if (substep < last) next = loop.read(substep + 1, buffer);
        if (substep < parts) refill(substep, parts);
        if (substep == last) {
            settle();
            gpu::block_barrier();
            next = loop.read(0, next_buffer);
        }
        loop.multiply(current.a, current.b);
        current = next;
    }
}

template <int Prefetch, bool AInLds, bool BInLds>
template <class Loop>
CK_DEVICE void SingleBuffered<Prefetch, AInLds, BInLds>::run(Loop& loop, int steps) {
    run_single_buffered<Prefetch>(
        loop, steps, [&](const typename Loop::Fragments& fragments) { loop.multiply(fragments.a, fragments.b); });
}

template <int Prefetch>
template <class Loop>
CK_DEVICE void Interwave<Prefetch>::run(Loop& loop, int steps) {
    // A wave multiplies in one unbroken run at high priority. The others on its SIMD do their memory work meanwhile.
    run_single_buffered<Prefetch>(loop, steps, [&](const typename Loop::Fragments& fragments) {
        gpu::hold_schedule();
        gpu::set_wave_priority<1>();
        loop.multiply(fragments.a, fragments.b);
        gpu::hold_schedule();
        gpu::set_wave_priority<0>();
    });
}

template <int Prefetch, bool AInLds, bool BInLds>
template <class Loop>
CK_DEVICE void WeightOnly<Prefetch, AInLds, BInLds>::run(Loop& loop, int steps) {
    run_single_buffered<Prefetch>(loop, steps, [&](const typename Loop::Fragments& fragments) {
        loop.multiply(fragments.a, Loop::widened(fragments.b));
    });
}

template <class Loop>
CK_DEVICE void DoubleBuffered::run(Loop& loop, int steps) {
    typename Loop::Stage stage;
    loop.template fetch<true>(stage);
    loop.commit(stage, 0);
    if (steps > 1) loop.fetch(stage);
    gpu::block_barrier();
    typename Loop::Fragments current = loop.read(0, 0);

    int left = steps;
    if constexpr (Loop::is_amd_matrix) {
        // The last steps, which write or fetch nothing, are left to the loop below. With two steps in a round, every
        // address in LDS is fixed.
        CK_NO_UNROLL
        for (; left > 3; left -= 2) {
            run_interleaved_step(loop, stage, current, 0);
            run_interleaved_step(loop, stage, current, 1);
        }
    }
    CK_NO_UNROLL
    for (int buffer = 0; left > 0; --left, buffer ^= 1) {
        const auto refill = [&](int part, int) CK_INLINE_LAMBDA {
            if (part == 0 && left > 1) loop.commit(stage, buffer ^ 1);
            if (part == 0 && left > 2) loop.fetch(stage);
        };
        run_overlapped_step(loop, current, buffer, buffer ^ 1, refill, [] {});
    }
}

template <int Prefetch>
template <class Loop>
CK_DEVICE void DirectRing<Prefetch>::run(Loop& loop, int steps) {
    // Every step closes a group, even an empty one, so that counting groups tells which tile has arrived.
    loop.template copy<true>(0);
    gpu::close_copy_group();
    CK_UNROLL
    for (int i = 1; i < Prefetch; ++i) {
        if (i < steps) loop.copy(i);
        gpu::close_copy_group();
    }
    gpu::wait_for_copies<Prefetch - 1>();
    gpu::block_barrier();
    typename Loop::Fragments current = loop.read(0, 0);

    int buffer = 0, free_buffer = Prefetch, left = steps;
    const auto step = [&](bool refills, auto wait) CK_INLINE_LAMBDA {
        const int next_buffer = buffer == Prefetch ? 0 : buffer + 1;
        const auto refill = [&](int part, int parts) CK_INLINE_LAMBDA {
            if (refills) loop.copy(free_buffer, part, parts);
        };
        run_overlapped_step(loop, current, buffer, next_buffer, refill, [&]() CK_INLINE_LAMBDA {
            gpu::close_copy_group();
            wait();
        });
        free_buffer = buffer;
        buffer = next_buffer;
    };
    if constexpr (Loop::is_amd_matrix) {
        // AMD counts copies, which tells the tiles apart only while every step starts one.
        CK_NO_UNROLL
        for (; left > Prefetch; --left)
            step(true, [] { gpu::wait_for_copies<Prefetch - 1, Loop::Counts::global_loads>(); });
    }
    CK_NO_UNROLL
    for (; left > 0; --left)
        step(!Loop::is_amd_matrix && left > Prefetch, [] { gpu::wait_for_copies<Prefetch - 1>(); });
}

}  // namespace ck::detail::tiled
