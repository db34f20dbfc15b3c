// The K loops of the tiled kernel, under Composable Kernel's names. Their bodies are in ck/kernel/tiled/pipelines.hpp.
#pragma once

#include <ostream>

#include "ck/kernel/common.hpp"
#include "ck/utility/number.hpp"

namespace ck {

enum class PipelineVersion { v1, v2, v4, weight_only };
enum class LoopScheduler { Default, Interwave };

inline std::ostream& operator<<(std::ostream& stream, PipelineVersion version) {
    constexpr const char* names[] = {"v1", "v2", "v4", "weight_only"};
    return stream << "PipelineVersion::" << names[static_cast<int>(version)];
}

inline std::ostream& operator<<(std::ostream& stream, LoopScheduler scheduler) {
    return stream << (scheduler == LoopScheduler::Default ? "Default" : "Interwave");
}

namespace detail {

/// How an operand gets from global memory to the matrix instruction.
enum class Route {
    staged,  // through registers into LDS
    direct,  // straight into LDS
    bypass,  // straight into the registers that the instruction reads
};

constexpr Route lds_route(bool enabled) { return enabled ? Route::staged : Route::bypass; }

/// What a pipeline asks of the kernel around it.
template <index_t Prefetch, index_t Buffers, Route A, Route B, bool NarrowB = false>
struct PipelineNeeds {
    static_assert(Prefetch >= 1 && Prefetch <= 4, "NumPrefetch must be from 1 to 4");
    static constexpr index_t tiles_in_flight = Prefetch;
    static constexpr index_t lds_buffers = Buffers;
    static constexpr Route a_route = A, b_route = B;
    /// B keeps its stored type until it is read for the matrix instruction.
    static constexpr bool keeps_b_narrow = NarrowB;
};

}  // namespace detail

/// Global memory to registers to one LDS buffer, `NumPrefetch` tiles ahead. An operand may bypass LDS.
template <index_t NumPrefetch = 1, bool AEnableLds = true, bool BEnableLds = true>
struct GridwiseGemmPipeline_v1
    : detail::PipelineNeeds<NumPrefetch, 1, detail::lds_route(AEnableLds), detail::lds_route(BEnableLds)> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// v1, with the waves of a SIMD taking turns at the matrix unit.
template <index_t NumPrefetch = 1>
struct GridwiseGemmPipelineInterwave_v1
    : detail::PipelineNeeds<NumPrefetch, 1, detail::Route::staged, detail::Route::staged> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// Two LDS buffers. Writing the next tile is followed at once by fetching the one after it.
struct GridwiseGemmPipeline_v2 : detail::PipelineNeeds<2, 2, detail::Route::staged, detail::Route::staged> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// Global memory straight to a ring of LDS buffers.
template <index_t NumPrefetch = 1>
struct GridwiseGemmPipeline_v4
    : detail::PipelineNeeds<NumPrefetch, NumPrefetch + 1, detail::Route::direct, detail::Route::direct> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

/// v1 with an 8-bit B, converted on its way to the matrix instruction. The epilogue applies the per-column scale.
template <index_t NumPrefetch = 1, bool AEnableLds = true, bool BEnableLds = true>
struct GridwiseGemmPipeline_v1_WeightOnly
    : detail::PipelineNeeds<NumPrefetch, 1, detail::lds_route(AEnableLds), detail::lds_route(BEnableLds), true> {
    template <class Loop>
    static CK_DEVICE void run(Loop& loop, int steps);
};

template <PipelineVersion Version, index_t NumPrefetch = 1, LoopScheduler Scheduler = LoopScheduler::Default,
          bool AEnableLds = true, bool BEnableLds = true>
constexpr auto GridwiseGemmPipeline_Selector() {
    constexpr bool interwave = Scheduler == LoopScheduler::Interwave;
    static_assert(!interwave || Version == PipelineVersion::v1, "LoopScheduler::Interwave exists only for v1");
    static_assert((AEnableLds && BEnableLds) || (Version == PipelineVersion::v1 && !interwave) ||
                      Version == PipelineVersion::weight_only,
                  "only v1 with the default scheduler and weight_only can bypass LDS");
    if constexpr (interwave) {
        return GridwiseGemmPipelineInterwave_v1<NumPrefetch>{};
    } else if constexpr (Version == PipelineVersion::v1) {
        return GridwiseGemmPipeline_v1<NumPrefetch, AEnableLds, BEnableLds>{};
    } else if constexpr (Version == PipelineVersion::v2) {
        return GridwiseGemmPipeline_v2{};
    } else if constexpr (Version == PipelineVersion::v4) {
        return GridwiseGemmPipeline_v4<NumPrefetch>{};
    } else {
        static_assert(Version == PipelineVersion::weight_only, "there is no such PipelineVersion");
        return GridwiseGemmPipeline_v1_WeightOnly<NumPrefetch, AEnableLds, BEnableLds>{};
    }
}

}  // namespace ck
