// The linear layer of an inference engine: Arguments::out [m, n] = Arguments::a [m, k] * Arguments::b' + bias.
//
// The types of the activations and the weights tell three kinds apart:
//   f16 or bf16, and the same             The weights are [experts, n, k].
//   f16 or bf16, and i4, i8 or f8_ocp     The weights are what the pack operator wrote.
//   f8_ocp and f8_ocp                     The weights are [experts, n, k]. Both sides have f32 scales, which multiply:
//                                         a_scales [m, k / 128] and b_scales [experts, n / 128, k / 128], rounded up.
//
// With a gate, the output is [m, n / 2]: gate(the first half of the columns) * the second half.
//
// With experts, the i32 tensor `ends` [experts] says where the rows of each end, so that a graph can be replayed with
// other sizes. An end before an earlier one counts as that one, and one past m as m. Rows after the last are not
// written.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/tensor_storage.hpp"

namespace ck {

inline constexpr std::int64_t max_experts = 1024;

struct LinearShape {
    std::int64_t m = 0, n = 0, k = 0;
    /// 0: one matrix of weights serves all rows, and has no axis for experts.
    std::int64_t experts = 0;
    /// These two must be what the weights were packed with.
    std::int64_t group_size = 0;
    bool is_reordered = false;
    /// `bias` is [experts, n], of the output's type.
    bool has_bias = false;
    /// The last stride of the first three must be 1. Packed weights take none.
    TensorStorage a{}, b{}, out{}, a_scales{};
};

/// The gate is silu, gelu or fast_gelu. The output is f16 or bf16, and of the activations' type unless that is fp8.
CK_API Signature linear_signature(DataType activations, DataType weights, DataType out, FunctorName gate = {});

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_linear_problem(const Signature& signature, const LinearShape& shape);

/// The shape of a linear problem, with every list filled in.
CK_API const LinearShape& linear_shape(const Problem& problem);

}  // namespace ck
