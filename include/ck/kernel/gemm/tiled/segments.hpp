// How a block of a tiled kernel works through its share of a split.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/schedule/cache_runs.hpp"
#include "ck/kernel/schedule/work_split.hpp"

namespace ck::detail::tiled {

template <class Kernel>
CK_DEVICE void compute_own_segments(const typename Kernel::Params& params, std::byte* shared) {
    gpu::wait_for_previous_kernel();
    SegmentQueue queue(params.caches.worker_of(gpu::block_index(), gpu::block_count()), gpu::block_count());
    CK_NO_UNROLL
    for (Segment segment{}; queue.pop(params.split, segment);) {
        Kernel::compute(params, segment, shared);
        gpu::block_barrier();
    }
}

/// Where a segment that is not a whole tile leaves the sum of one row and column.
template <class Kernel>
CK_DEVICE typename Kernel::Sum* place_in_slot(void* slots, const Segment& segment, int row, int column) {
    return static_cast<typename Kernel::Sum*>(slots) +
           (std::int64_t{segment.slot} * Kernel::tile_m + row) * Kernel::tile_n + column;
}

}  // namespace ck::detail::tiled
