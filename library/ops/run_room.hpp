// The room in shared memory that the runs of ck/kernel/core/runs.hpp need.
#pragma once

#include <numeric>

#include "ck/kernel/core/runs.hpp"

namespace ck::detail {

/// Is told the axes outside the runs of a box one by one, the fastest first.
class RunRoom {
public:
    /// Every run of every box starts and ends at a multiple of `alignment`, which divides 16.
    RunRoom(std::int64_t run_bytes, int alignment)
        : slack_(run_vector_bytes - alignment),
          slots_(ceil_div(run_bytes + slack_, run_vector_bytes)),
          extent_(run_bytes) {}

    /// Returns its stride in shared memory, which keeps any two runs out of each other's vectors.
    std::int64_t add_axis(int side, std::int64_t tensor_stride_bytes) {
        std::int64_t stride = extent_ + slack_;
        stride += (tensor_stride_bytes - stride) & (run_vector_bytes - 1);
        // An even number of vectors would put the same place of several runs in one bank.
        if (spreads_banks_ && stride % (2 * run_vector_bytes) == 0) stride += run_vector_bytes;
        extent_ += (side - 1) * stride;
        return stride;
    }

    /// For a box that is walked across its runs.
    void spread_banks() { spreads_banks_ = true; }

    bool is_ragged() const { return slack_ > 0; }
    std::int64_t slots() const { return slots_; }
    std::int64_t bytes() const { return round_up(extent_ + slack_, run_vector_bytes); }

private:
    int slack_;
    std::int64_t slots_, extent_;
    bool spreads_banks_ = false;
};

/// The largest divisor of 16 that divides both.
inline int common_alignment(int alignment, std::int64_t bytes) {
    const std::int64_t all = run_vector_bytes | alignment | bytes;
    return static_cast<int>(all & -all);
}

}  // namespace ck::detail
