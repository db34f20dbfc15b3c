// Grouped convolution in one to three dimensions: y = epilogue(x * w, Ds...), a cross-correlation with zero padding.
//
//   Operator          Arguments::a   Arguments::b   Arguments::out and the Ds
//   conv_fwd          x              w              y
//   conv_bwd_data     y's gradient   w              x's gradient
//   conv_bwd_weight   y's gradient   x              w's gradient
#pragma once

#include "ck/instances/problem.hpp"
#include "ck/instances/window.hpp"

namespace ck {

struct ConvShape {
    std::int64_t groups = 1;
    std::int64_t n = 0;
    std::int64_t c = 0;  // channels of x in each group
    std::int64_t k = 0;  // channels of y in each group
    Sizes input{};
    Window filter{};
    /// If there are none, as many as fit. Any others are taken as they are, with zeros past the edge.
    Sizes output{};
    /// Strides come in the order G, N, C, spatial. Packed, it is NHWGC.
    TensorStorage x{};
    /// G, K, C, filter. Packed, it is GKYXC.
    TensorStorage w{};
    /// G, N, K, spatial. Packed, it is NHWGK.
    TensorStorage y{};
    /// One for each D of the signature, or none if all are packed like the result. A stride of 0 repeats an element.
    /// By default a fusion's bias and column scale have a value for each channel, and its row scale for each pixel.
    std::vector<TensorStorage> ds{};
};

constexpr bool is_convolution(Operator op) {
    return op == Operator::conv_fwd || op == Operator::conv_bwd_data || op == Operator::conv_bwd_weight;
}

/// It serves every rank and layout. An operand of type tf32 is stored as f32 and multiplied as tf32.
constexpr Signature conv_signature(Operator op, DataType a, DataType b, DataType out, FunctorName epilogue = {},
                                   SmallList<DataType, max_d_tensors> ds = {}) {
    return detail::strided_product_signature(op, a, b, out, epilogue, ds);
}

/// The storage of a forward bias: one value for each channel of y.
inline TensorStorage bias_storage(const ConvShape& shape) {
    TensorStorage bias{{shape.k, 0, 1}};
    bias.strides.resize(3 + shape.input.size());
    return bias;
}

/// Throws ErrorCode::invalid_argument, naming the field, if the shape has no meaning or is past a limit.
CK_API Problem make_conv_problem(const Signature& signature, const ConvShape& shape);

/// The shape of a convolution problem, with every list filled in.
CK_API const ConvShape& conv_shape(const Problem& problem);

}  // namespace ck
