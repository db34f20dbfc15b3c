// Reductions over any axes: Arguments::out = alpha * reduction(Arguments::a) + beta * out.
#pragma once

#include <optional>

#include "ck/instances/constants.hpp"
#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

struct ReduceShape {
    Sizes lengths{};
    /// In any order. A negative one counts from the end.
    Sizes axes{};
    TensorStorage in{};
    /// It has the other axes. The indices lie like it.
    TensorStorage out{};
    /// i32 or i64, for min, max and amax. Arguments::indices then gets the place of the first winner among the reduced
    /// axes, with the last of them running fastest.
    std::optional<DataType> indices{};
    /// A NaN wins. If this is false, it never does.
    bool propagate_nan = true;
};

/// The reduction is sum, mean, norm1, norm2, min, max or amax, which is the largest magnitude. The output has the type
/// of the input, or f32 for a narrower float, or i32 for i8. To add f32 in f64, set a_compute.
constexpr Signature reduce_signature(FunctorName reduction, DataType in, DataType out) {
    Signature signature = strided_signature(Operator::reduce, in, out);
    signature.a_functor = reduction;
    return signature;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_reduce_problem(const Signature& signature, const ReduceShape& shape);

/// The shape of a reduction, with its axes in ascending order and every list filled in.
CK_API const ReduceShape& reduce_shape(const Problem& problem);

}  // namespace ck
