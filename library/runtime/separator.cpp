#include "separator.hpp"

#include "ck/instances/device.hpp"

namespace ck::detail {
namespace {

constexpr int separator_blocks = 4, separator_threads = 256;

__device__ float separator_values[separator_blocks * separator_threads];

__global__ void separate() { separator_values[blockIdx.x * separator_threads + threadIdx.x] += 1; }

}  // namespace

void launch_separator(hipStream_t stream) {
    separate<<<separator_blocks, separator_threads, 0, stream>>>();
    throw_on_failure(hipGetLastError(), "launching the kernel between two timed ones");
}

}  // namespace ck::detail
