// Permute: Arguments::out = epilogue(Arguments::a) for each element. The two differ only in their strides.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

inline constexpr int max_permute_rank = 8;

struct PermuteShape {
    Sizes lengths{};  // of the input
    /// Axis i of the output is axis order[i] of the input, as in torch.permute. If there are none, it is axis i.
    Sizes order{};
    TensorStorage in{};   // a stride of 0 repeats an element
    TensorStorage out{};  // its strides come in its own order
};

/// A copy of the bits. Of a 4-bit type it moves whole bytes, so pairs must stay together.
constexpr Signature permute_signature(DataType type) { return strided_signature(Operator::permute, type, type); }

/// With a functor, such as "scale".
constexpr Signature permute_signature(DataType in, DataType out, FunctorName epilogue) {
    Signature signature = strided_signature(Operator::permute, in, out);
    signature.epilogue = epilogue;
    return signature;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_permute_problem(const Signature& signature, const PermuteShape& shape);

/// The shape of a permute problem, with every list filled in.
CK_API const PermuteShape& permute_shape(const Problem& problem);

}  // namespace ck
