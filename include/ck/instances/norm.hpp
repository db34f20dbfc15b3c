// Layer, RMS, group and batch norm. They differ only in the axes of their statistics and of their parameters.
//
// Forward, Arguments::a is x and Arguments::out is y = alpha * activation((x - mean) * inverse_deviation * weight +
// bias). Backward, `a` is x, `b` the gradient of y and `out` that of x. All other tensors go in Arguments::others, and
// their roles are the names of the members below.
#pragma once

#include <optional>

#include "ck/instances/constants.hpp"
#include "ck/instances/pool.hpp"

namespace ck {

inline constexpr int max_norm_rank = 8;

enum class NormKind : std::uint8_t {
    centred,
    rms,  // it has no mean, and the mean of the squares takes the place of the variance
};

/// A list of axes may come in any order, and a negative axis counts from the end.
struct NormShape {
    Sizes lengths{};
    /// Statistics are taken over these. There is one for each index of the others, which is called a row.
    Sizes axes{};
    /// The weight and the bias vary along these.
    Sizes parameter_axes{};
    TensorStorage x{};
    TensorStorage y{};   // backward, of its gradient
    TensorStorage dx{};  // backward only

    // A small tensor exists if it has a type: that of x, or f32 if that is narrower.
    std::optional<DataType> weight{}, bias{};
    /// Written forward, and needed backward.
    std::optional<DataType> mean{}, inverse_deviation{};
    /// The pair running_mean and running_variance, which a forward pass updates.
    std::optional<DataType> running{};
    std::optional<DataType> weight_gradient{}, bias_gradient{};
    /// Those of all parameters and of all statistics, each over its own axes in ascending order.
    TensorStorage parameters{}, statistics{};

    /// Inference: the running statistics are used and not changed.
    bool uses_running = false;
    /// The running variance takes the batch's own, and not its unbiased estimate.
    bool is_running_biased = false;
    /// If not, only the small tensors are written.
    bool has_output = true;
    /// It has the type of x, and is added to it first.
    std::optional<TensorStorage> residual{};
    /// Also writes that sum, which lies like the residual and may be it.
    bool has_sum = false;
    /// For an i8 or f8 output: each row is divided by its own scale, an f32 that is written to `scales`.
    bool has_scales = false;
};

/// Forward, `out` may also be f32, i8 or f8, and the activation that of a fusion.
constexpr Signature norm_signature(NormKind kind, DataType x, DataType out, FunctorName activation = {}) {
    Signature signature = strided_signature(Operator::norm_fwd, x, out);
    signature.a_functor = kind == NormKind::rms ? "rms" : FunctorName{};
    signature.epilogue = activation;
    return signature;
}

constexpr Signature norm_signature(NormKind kind, DataType type) { return norm_signature(kind, type, type); }

/// The gradients of x and y may be f32 where x is narrower.
constexpr Signature norm_backward_signature(NormKind kind, DataType x, DataType gradients) {
    Signature signature = norm_signature(kind, x, gradients);
    signature.op = Operator::norm_bwd;
    signature.b.push_back({gradients, Layout::strided});
    signature.b_compute = gradients;
    return signature;
}

/// These fill in the lengths and the axes. A group norm gets the group and its channels as two axes.
CK_API NormShape layer_norm_shape(const Sizes& lengths, int last_axes = 1);
CK_API NormShape batch_norm_shape(const Sizes& lengths, int channel_axis);
CK_API NormShape group_norm_shape(const Sizes& lengths, int channel_axis, std::int64_t groups);

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_norm_problem(const Signature& signature, const NormShape& shape);

/// The shape of a norm problem, with its axes in ascending order and every list filled in.
CK_API const NormShape& norm_shape(const Problem& problem);

}  // namespace ck
