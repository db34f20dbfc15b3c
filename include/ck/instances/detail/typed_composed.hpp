// The arguments of the typed GEMM operators that take several launches. An invalid one is unsupported, and none throws.
#pragma once

#include "ck/instances/detail/typed_gemm.hpp"
#include "ck/instances/linear.hpp"

namespace ck::detail {

/// What follows a product whose rows are normalised. All has the type of that product.
struct RowNorm {
    const void* addend;
    index_t addend_stride;
    const void *gamma, *beta;
    double epsilon;
};

/// The output of `product` gets the layer norm of the product plus the addend.
CK_API std::unique_ptr<BaseArgument> make_gemm_norm_argument(const Signature& signature, const TypedProduct& product,
                                                             const RowNorm& norm);

/// An f32 for each row: a sum over the divider.
struct RowMoment {
    void* data;
    std::int32_t divider;
};

CK_API std::unique_ptr<BaseArgument> make_gemm_moments_argument(const Signature& signature, const TypedProduct& product,
                                                                RowMoment of_values, RowMoment of_squares);

/// `scales` has a value of A's type for each step of K.
CK_API std::unique_ptr<BaseArgument> make_depth_scaled_argument(const Signature& signature, const TypedProduct& product,
                                                                const void* scales);

/// The depth of a block that shares a scale, and for fp8 also its width in B.
inline constexpr index_t scale_block = 128;

struct BlockScales {
    const void *of_a, *of_b;
    index_t rows_of_a_block;
};

/// These two take the signature of a linear problem, and a product in the layout rcr.
CK_API std::unique_ptr<BaseArgument> make_block_scaled_argument(const Signature& signature, const TypedProduct& product,
                                                                const BlockScales& scales);
CK_API std::unique_ptr<BaseArgument> make_int4_argument(const Signature& signature, const TypedProduct& product,
                                                        const void* scales, index_t scales_stride, const Knobs& knobs);

}  // namespace ck::detail
