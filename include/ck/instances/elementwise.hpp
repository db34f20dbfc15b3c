// Arguments::out = alpha * function(inputs) for each element. The inputs are Arguments::a, Arguments::b and the first
// of Arguments::ds. Each may be the output itself.
//
//   copy           activation(a)
//   add, subtract, multiply, divide, maximum, minimum   activation(a op b)
//   multiply_add   activation(a * b + d0)
//   gated          activation(a) * b
//   rotate_halves  rotary embedding: along the last axis, element i and element i + length / 2 of `a` are turned by the
//                  angle whose cosine is b[i] and whose sine is d0[i]
//   rotate_pairs   the same for the elements 2 i and 2 i + 1
#pragma once

#include "ck/instances/constants.hpp"
#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

struct ElementwiseShape {
    Sizes lengths{};
    /// A stride of 0 broadcasts. The last axis of a rotation's cosines and sines is half as long.
    TensorStorage a{}, b{}, d0{};
    TensorStorage out{};
};

/// All tensors have this type, and the activation is that of a fusion. Where the type is narrower than f32, any tensor
/// but `a` may be changed to f32. Throws an Error that lists the functions if there is none of that name.
CK_API Signature elementwise_signature(FunctorName function, DataType type, FunctorName activation = {});

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_elementwise_problem(const Signature& signature, const ElementwiseShape& shape);

/// The shape of an elementwise problem, with every list filled in.
CK_API const ElementwiseShape& elementwise_shape(const Problem& problem);

}  // namespace ck
