// A shipped instance with its predicted hot-loop counts beside it, for hot_loop_test.cmake to read from the assembly.
#include CK_PROBED_SOURCE  // NOLINT(bugprone-suspicious-include): the instance is declared there

#include "ck/kernel/conv/tiled/kernel.hpp"
#include "ck/kernel/gemm/tiled/kernel.hpp"

using Spec = ck::detail::generated::CK_PROBED_ID;
using Counts = std::conditional_t<Spec::signature.op == ck::Operator::gemm, ck::detail::tiled::GemmKernel<Spec>,
                                  ck::detail::tiled::ConvKernel<Spec>>::Loop::Counts;

extern "C" {
__device__ int predicted_global_load = Counts::global_loads;
__device__ int predicted_lds_write = Counts::lds_writes;
__device__ int predicted_lds_read = Counts::lds_reads;
__device__ int predicted_matrix = Counts::multiplications;
}
