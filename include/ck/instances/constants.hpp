#pragma once

namespace ck {

/// Arguments::epilogue of a norm, a softmax, a reduction or an elementwise operator. It may be left out.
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
};

}  // namespace ck
