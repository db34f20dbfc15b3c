// Launches the second pass, if the keys were split.
#pragma once

#include "ck/kernel/arch/launch.hpp"
#include "ck/kernel/attention/gpu/merge.hpp"

namespace ck::detail::attention {

inline void merge_splits(const gpu::KernelHandle& kernel, const Device& device, const Params& params,
                         hipStream_t stream) {
    if (!params.is_split()) return;
    const std::int64_t blocks = ceil_div(MergeKernel<DataType::f16>::items_of(params), kernel.threads);
    gpu::launch(kernel, device, static_cast<int>(smaller<std::int64_t>(blocks, 1 << 20)), &params, stream);
}

}  // namespace ck::detail::attention
