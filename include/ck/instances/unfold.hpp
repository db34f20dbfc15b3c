// im2col and col2im. For each group, the matrix has a row for each image and window, with W fastest, and a column
// for each tap and channel, with C fastest.
//
// im2col overwrites the matrix, with zeros for padding. col2im adds to the image that is already there.
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/window.hpp"

namespace ck {

struct UnfoldShape {
    std::int64_t groups = 1;
    std::int64_t n = 0;
    std::int64_t c = 0;  // in each group
    Sizes input{};
    Window window{};
    /// If there are none, as many windows as fit. Any others are taken as they are, with zeros past the edge.
    Sizes output{};
    /// Strides come in the order G, N, C, spatial. A packed image is GNHWC.
    TensorStorage image{};
    /// Strides come in the order group, row, column.
    TensorStorage matrix{};
    /// Lets im2col write a matrix whose elements overlap. Those then hold any of their values.
    bool matrix_may_overlap = false;
};

constexpr Signature im2col_signature(DataType type) { return strided_signature(Operator::im2col, type, type); }
constexpr Signature col2im_signature(DataType type) { return strided_signature(Operator::col2im, type, type); }

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_unfold_problem(const Signature& signature, const UnfoldShape& shape);

/// The shape of an im2col or col2im problem, with every list filled in.
CK_API const UnfoldShape& unfold_shape(const Problem& problem);

}  // namespace ck
