// Arguments::out [m, k] = Arguments::a / scale, rounded to nearest even. The f32 tensor `scales` [m, groups] gets
// max(the group's largest magnitude, 0.0001) / 448 for f8_ocp, or / 127 for i8. A NaN makes its group's scale NaN.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

struct QuantiseShape {
    std::int64_t m = 0, k = 0;
    /// 128, or 0 for a whole row. The last group of a row may be shorter.
    std::int64_t group_size = 0;
    /// The last stride of the first two must be 1.
    TensorStorage a{}, out{}, scales{};
};

/// From f16, bf16 or f32, to f8_ocp or i8.
inline Signature quantise_signature(DataType from, DataType to) {
    return strided_signature(Operator::quantise, from, to);
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_quantise_problem(const Signature& signature, const QuantiseShape& shape);

/// The shape of such a problem, with every list filled in.
CK_API const QuantiseShape& quantise_shape(const Problem& problem);

}  // namespace ck
