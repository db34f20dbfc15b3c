// Softmax and its logarithm, over any axes.
//
// Forward, Arguments::a is x and Arguments::out is y = alpha * softmax(x) + beta * y. Backward, `a` is y, `b` its
// gradient and `out` that of x.
#pragma once

#include "ck/instances/constants.hpp"
#include "ck/instances/pool.hpp"

namespace ck {

enum class SoftmaxKind : std::uint8_t { plain, log };

struct SoftmaxShape {
    Sizes lengths{};
    /// In any order. A negative one counts from the end.
    Sizes axes{};
    TensorStorage a{}, b{}, out{};
};

constexpr Signature softmax_signature(SoftmaxKind kind, DataType type, Direction direction = Direction::forward) {
    const bool forward = direction == Direction::forward;
    Signature signature = strided_signature(forward ? Operator::softmax_fwd : Operator::softmax_bwd, type, type);
    signature.a_functor = kind == SoftmaxKind::log ? "log" : FunctorName{};
    if (forward) return signature;
    signature.b.push_back({type, Layout::strided});
    signature.b_compute = type;
    return signature;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_softmax_problem(const Signature& signature, const SoftmaxShape& shape);

/// The shape of a softmax problem, with its axes in ascending order and every list filled in.
CK_API const SoftmaxShape& softmax_shape(const Problem& problem);

}  // namespace ck
