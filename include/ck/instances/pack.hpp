// Turns a checkpoint's quantised weights into the form that linear and moe problems read. Arguments::a has the codes,
// Arguments::b the scales, and Arguments::out gets packed_bytes(). That form may change with a release, so do not store
// it.
//
// A weight is (code - zero point) * scale. The scale is rounded to the activations' type, and so is the product. With G
// groups, and P = 8 codes to a word for i4 or 4 for i8, the formats have these tensors, each with no gaps and with the
// experts as one more axis in front. Quotients round up.
//
//                        codes                        scales   zero_points
//   plain                [n, k], signed or fp8        [n, G]   i8 [n, G]        i4: two to a byte, in rows of k / 2
//   gptq, gptq_v2        i32 [k / P, n]               [G, n]   i32 [G, n / P]
//   awq                  i32 [k, n / P]               [G, n]   i32 [G, n / P]   only i4
//   compressed_tensors   i32 [n, k / P]               [n, G]   i32 [n / P, G]
//
// Without zero points the codes are symmetric. If `groups`, an i32 [k], gives each column's group (activation order),
// every group must have group_size columns, or all results are NaN. So are those of a row with a zero point that no
// code has.
#pragma once

#include "ck/instances/problem.hpp"

namespace ck {

struct PackShape {
    std::int64_t n = 0, k = 0;
    std::int64_t experts = 0;
    /// 32, 64 or a multiple of 128, which divides k. 0: one scale for each row.
    std::int64_t group_size = 0;
    bool has_zero_points = false;
    /// There is a tensor `groups`. Experts cannot have one.
    bool is_reordered = false;
    /// For a problem with a gate.
    bool is_gated = false;
};

/// The weights are i4, i8 or f8_ocp, the scales f16, bf16 or f32, and the activations that they will meet f16 or bf16.
CK_API Signature pack_signature(FunctorName format, DataType weights, DataType scales, DataType activations);

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_pack_problem(const Signature& signature, const PackShape& shape);

CK_API const PackShape& pack_shape(const Problem& problem);

inline std::size_t packed_bytes(const Problem& pack) { return pack.data().tensor(detail::Slot::out).bytes; }

}  // namespace ck
