// The K loops of the tiled kernel, under Composable Kernel's names.
#pragma once

#include <ostream>

#include "ck/kernel/gemm/tiled/pipeline_kinds.hpp"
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

template <index_t NumPrefetch = 1, bool AEnableLds = true, bool BEnableLds = true>
struct GridwiseGemmPipeline_v1 : detail::tiled::SingleBuffered<NumPrefetch, AEnableLds, BEnableLds> {};

template <index_t NumPrefetch = 1>
struct GridwiseGemmPipelineInterwave_v1 : detail::tiled::Interwave<NumPrefetch> {};

struct GridwiseGemmPipeline_v2 : detail::tiled::DoubleBuffered {};

template <index_t NumPrefetch = 1>
struct GridwiseGemmPipeline_v4 : detail::tiled::DirectRing<NumPrefetch> {};

template <index_t NumPrefetch = 1, bool AEnableLds = true, bool BEnableLds = true>
struct GridwiseGemmPipeline_v1_WeightOnly : detail::tiled::WeightOnly<NumPrefetch, AEnableLds, BEnableLds> {};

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
