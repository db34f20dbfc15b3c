// Device code gets CUDA's __half, which has HIP's interface. Host code uses ck::half_t.
#pragma once

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif
