// The five K loops of the tiled kernel, and what each needs. A host compiler can read this; their bodies are in
// pipelines.hpp.
#pragma once

#include "ck/kernel/core/common.hpp"

namespace ck::detail::tiled {

/// How an operand gets from global memory to the matrix instruction.
enum class Route {
    staged,  // through registers into LDS
    direct,  // straight into LDS
    bypass,  // straight into the registers that the instruction reads
};

constexpr Route lds_route(bool enabled) { return enabled ? Route::staged : Route::bypass; }

/// What a pipeline asks of the kernel around it.
template <int Prefetch, int Buffers, Route A, Route B, bool NarrowB = false>
struct PipelineNeeds {
    static_assert(Prefetch >= 1 && Prefetch <= 4, "prefetch must be from 1 to 4");
    static constexpr int tiles_in_flight = Prefetch;
    static constexpr int lds_buffers = Buffers;
    static constexpr Route a_route = A, b_route = B;
    /// B keeps its stored type until it is read for the matrix instruction.
    static constexpr bool keeps_b_narrow = NarrowB;
};

/// v1: global memory to registers to one LDS buffer, `Prefetch` tiles ahead. An operand may bypass LDS.
template <int Prefetch, bool AInLds, bool BInLds>
struct SingleBuffered : PipelineNeeds<Prefetch, 1, lds_route(AInLds), lds_route(BInLds)> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// The same, with the waves of a SIMD taking turns at the matrix unit.
template <int Prefetch>
struct Interwave : PipelineNeeds<Prefetch, 1, Route::staged, Route::staged> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// v2: two LDS buffers. Writing the next tile is followed at once by fetching the one after it.
struct DoubleBuffered : PipelineNeeds<2, 2, Route::staged, Route::staged> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// v4: global memory straight to a ring of LDS buffers.
template <int Prefetch>
struct DirectRing : PipelineNeeds<Prefetch, Prefetch + 1, Route::direct, Route::direct> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// v1 with an 8-bit B, converted on its way to the matrix instruction. The epilogue applies the per-column scale.
template <int Prefetch, bool AInLds, bool BInLds>
struct WeightOnly : PipelineNeeds<Prefetch, 1, lds_route(AInLds), lds_route(BInLds), true> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

}  // namespace ck::detail::tiled
