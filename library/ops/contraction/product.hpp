// The GEMM or convolution that a contraction becomes.
#pragma once

#include <span>

#include "ck/instances/gemm.hpp"
#include "ops/contraction/fold.hpp"

namespace ck::detail::contraction {

/// A tensor as a batch of matrices.
struct Matrices {
    Layout layout = Layout::row;
    MatrixStorage storage{};
};

/// f64 has no fusions, and so no instances that only scale. Those of bilinear stand in, with a beta of 0.
bool scales_as_bilinear(const Signature& contraction);

/// True for 16-bit floats. Other products take so long that copying both operands costs little.
bool may_be_convolution(const Signature& contraction);

/// Those of the instances that can run it, each once.
std::vector<Signature> product_signatures(const Signature& contraction);

/// There are matrices for each tensor. A convolution with a column-major output has B as its image. Throws an Error if
/// the product is past a limit.
Problem make_product(const Signature& contraction, const Fold& fold, std::span<const Matrices> matrices);

}  // namespace ck::detail::contraction
