// A layer of experts. For each token, Arguments::out is the sum over its choices of
// factor * down(gate(first half of up(Arguments::a)) * second half), added in the order of the choices.
//
//   ids       i32 [tokens, topk]   A choice that names no expert adds nothing.
//   factors   f32 [tokens, topk]
//   up        the weights of a gated linear problem with n = 2 inner and k = hidden, and up_scales for block scales
//   down      those of one with n = hidden and k = inner, and down_scales
#pragma once

#include "ck/instances/linear.hpp"

namespace ck {

struct MoeShape {
    std::int64_t tokens = 0, experts = 0, topk = 0, hidden = 0, inner = 0;
    /// Of packed weights.
    std::int64_t group_size = 0;
    /// [tokens, hidden]. The last stride must be 1.
    TensorStorage a{}, out{};
};

/// `compute` is `type`, or f8_ocp for weights with block scales. The layer then quantises what it multiplies them by.
CK_API Signature moe_signature(DataType type, DataType weights, DataType compute, FunctorName gate = "silu");

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_moe_problem(const Signature& signature, const MoeShape& shape);

/// The shape of a layer, with every list filled in.
CK_API const MoeShape& moe_shape(const Problem& problem);

}  // namespace ck
