#pragma once

#include "ck/hip_runtime.hpp"

/// How BaseInvoker::Run launches. Programs fill it by position, so the order of members is fixed.
struct StreamConfig {
    hipStream_t stream_id_ = nullptr;
    bool time_kernel_ = false;
    int log_level_ = 0;
    int cold_niters_ = 5;
    int nrepeat_ = 50;
    bool flush_cache = false;  // accepted without effect; ckProfiler is the tool for cold-cache timing
    int rotating_count = 1;    // likewise
};
