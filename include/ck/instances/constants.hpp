#pragma once

#include <limits>

namespace ck {

/// Arguments::epilogue of a norm, a softmax, a reduction, an elementwise operator or attention. It may be left out.
struct Constants {
    static constexpr const char* name = "constants";
    /// It multiplies the result.
    double alpha = 1;
    /// A forward softmax or a reduction adds this much of what its output held. With 0 that is not read.
    double beta = 0;
    /// It is added to a variance.
    float epsilon = 1e-5F;
    /// The share of this batch in the running statistics.
    float momentum = 0.1F;
    /// It multiplies what goes into an activation.
    float gain = 1;
    /// It multiplies the scores of attention. NaN stands for 1 / sqrt(head_dim).
    float scale = std::numeric_limits<float>::quiet_NaN();
};

}  // namespace ck
