// Pooling. x has the axes N, C and one to three spatial ones, and y has a value for each window over x.
//
// Forward, Arguments::a is x and Arguments::out is y. Backward, `a` is the gradient of y and `out` that of x.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/window.hpp"

namespace ck {

enum class PoolMode : std::uint8_t {
    max,
    /// Arguments::indices is laid out like y. Each is the winner's offset in x, as an i32. Backward always has them.
    max_with_indices,
    average,
};

enum class Direction : std::uint8_t { forward, backward };

struct PoolShape {
    std::int64_t n = 0;
    std::int64_t c = 0;
    Sizes input{};
    /// If it is empty, pooling is adaptive: along each axis, window i of `output` covers the inputs from
    /// floor(i * input / output) up to ceil((i + 1) * input / output). An output of 1 pools globally.
    Window window{};
    /// If there are none, as many windows as fit. One more may be asked for, which hangs over the right edge.
    Sizes output{};
    /// Strides come in the order N, C, spatial. A packed tensor is channels-last.
    TensorStorage x{};
    TensorStorage y{};  // and the indices, whose pointer must be aligned as well
    /// A NaN in a window is its maximum. If this is false, a NaN never wins.
    bool propagate_nan = true;
    /// An average's divisor counts the taps that meet padding.
    bool count_include_pad = true;
};

constexpr Signature pool_signature(DataType type, PoolMode mode, Direction direction = Direction::forward) {
    const bool forward = direction == Direction::forward;
    Signature signature = strided_signature(forward ? Operator::pool_fwd : Operator::pool_bwd, type, type);
    signature.a_functor = mode == PoolMode::average ? "average" : "max";
    if (mode == PoolMode::max_with_indices || (mode == PoolMode::max && !forward)) {
        signature.b.push_back({DataType::i32, Layout::strided});
        signature.b_compute = DataType::i32;
    }
    return signature;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_pool_problem(const Signature& signature, const PoolShape& shape);

/// The shape of a pooling problem, with every list filled in but those of an adaptive window.
CK_API const PoolShape& pool_shape(const Problem& problem);

/// The backward pass of max pooling for a caller that lacks the geometry: x is cleared, and each y[i] is added at
/// x[indices[i]]. An index outside x is skipped.
struct ScatterShape {
    std::int64_t y_count = 0;
    std::int64_t x_count = 0;
    /// False promises that no index comes twice.
    bool indices_repeat = true;
};

constexpr Signature scatter_signature(DataType type) {
    Signature signature = pool_signature(type, PoolMode::max, Direction::backward);
    signature.op = Operator::pool_scatter;
    return signature;
}

CK_API Problem make_scatter_problem(const Signature& signature, const ScatterShape& shape);

}  // namespace ck
