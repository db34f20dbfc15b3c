// From the template arguments and call parameters of the typed contractions to a Signature and a Problem.
#pragma once

#include "ck/instances/contraction.hpp"
#include "ck/instances/detail/typed_gemm.hpp"
#include "ck/instances/detail/typed_strided.hpp"

namespace ck::detail {

struct TypedContraction {
    /// How many axes there are of each kind.
    index_t batch, m, n, k;
    TypedTensor a, b, out;
    std::vector<TypedTensor> ds;
};

/// Of a GEMM's types and functors. A narrower compute type is a permission, which is left unused if it has no
/// instances.
CK_API Signature typed_contraction_signature(const Signature& gemm);

/// Takes alignments from the pointers. If the lists disagree, the argument is unsupported.
CK_API std::unique_ptr<BaseArgument> make_contraction_argument(const Signature& signature,
                                                               const TypedContraction& contraction,
                                                               const Arguments& arguments);

}  // namespace ck::detail
