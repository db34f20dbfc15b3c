// Fusions: out = activation(alpha * sum * row_scale * column_scale + bias + beta * residual).
//
// A fusion's name joins the parts that it has with +, in that order, as in "bias+residual+relu". It serves GEMM and
// forward convolution, and runs on the same kernels as the plain operation.
#pragma once

#include <string_view>
#include <vector>

#include "ck/instances/signature.hpp"

namespace ck {

/// `plain` with that fusion as its epilogue, and a D for each of its tensors. The scales are f32, and the others have
/// the type of the output. Each may be changed to the other of the two. Throws an Error that names a part which is
/// wrong.
CK_API Signature with_fusion(Signature plain, std::string_view fusion);

CK_API std::vector<std::string_view> activation_names();

struct ActivationValues {
    float low = 0, high = 6;  // of clamp
    float slope = 0.01F;      // of leaky_relu
};

/// Arguments::epilogue of any fusion. It may be left out.
struct FusionValues {
    static constexpr const char* name = "fusion";
    float alpha = 1;
    /// As in BLAS, with 0 the residual is not read.
    float beta = 1;
    ActivationValues activation{};
};

}  // namespace ck
