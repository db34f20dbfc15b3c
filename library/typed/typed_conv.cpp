#include "ck/instances/detail/typed_conv.hpp"

#include <algorithm>

#include "core/strided_tensor.hpp"

namespace ck::detail {
namespace {

Sizes spatial_lengths(const TypedConvTensor& tensor) { return {tensor.lengths.begin() + 3, tensor.lengths.end()}; }

/// A D may give a length of 1 along an axis that it repeats.
TensorStorage d_storage(const TypedConvTensor& d, const TypedConvTensor& result, const void* pointer) {
    TensorStorage storage{d.strides, alignment_of(pointer)};
    for (std::size_t axis = 0; axis < d.lengths.size(); ++axis) {
        if (d.lengths[axis] == 1) storage.strides[axis] = 0;
        if (d.lengths[axis] != 1 && d.lengths[axis] != result.lengths[axis])
            reject("the lengths of a D are ", join(d.lengths),
                   " but each must be 1 or the result's: ", join(result.lengths));
    }
    return storage;
}

void take_alignments(Operator op, const Arguments& arguments, ConvShape& shape) {
    const bool is_forward = op == Operator::conv_fwd, is_for_data = op == Operator::conv_bwd_data;
    const int a = std::min(alignment_of(arguments.a), alignment_of(arguments.a_addend.data)),
              b = std::min(alignment_of(arguments.b), alignment_of(arguments.b_addend.data)),
              out = alignment_of(arguments.out);
    shape.x.alignment = is_forward ? a : is_for_data ? out : b;
    shape.w.alignment = is_forward || is_for_data ? b : out;
    shape.y.alignment = is_forward ? out : a;
}

ConvShape shape_of(Operator op, const TypedConv& conv, const Arguments& arguments) {
    const Sizes &x = conv.x.lengths, &w = conv.w.lengths, &y = conv.y.lengths;
    if (x[0] != w[0] || x[0] != y[0] || x[1] != y[1] || x[2] != w[2] || y[2] != w[1]) {
        reject("the input (", join(x), "), the weights (", join(w), ") and the output (", join(y),
               ") disagree on G, N, C or K");
    }
    const bool is_forward = op == Operator::conv_fwd, is_for_data = op == Operator::conv_bwd_data;
    ConvShape shape{.groups = x[0],
                    .n = x[1],
                    .c = x[2],
                    .k = y[2],
                    .input = spatial_lengths(conv.x),
                    .filter = conv.filter,
                    .output = spatial_lengths(conv.y),
                    .x = {conv.x.strides},
                    .w = {conv.w.strides},
                    .y = {conv.y.strides}};
    take_alignments(op, arguments, shape);
    shape.filter.lengths = spatial_lengths(conv.w);
    allow_unused_zeros(shape.filter, shape.output);
    for (std::size_t i = 0; i < conv.ds.size(); ++i)
        shape.ds.push_back(d_storage(conv.ds[i], is_forward ? conv.y : is_for_data ? conv.x : conv.w, arguments.ds[i]));
    return shape;
}

}  // namespace

std::unique_ptr<BaseArgument> make_conv_argument(const Signature& signature, const TypedConv& conv,
                                                 const Arguments& arguments, int split_k) {
    return make_argument([&] { return make_conv_problem(signature, shape_of(signature.op, conv, arguments)); },
                         arguments, split_k > 1 ? Knobs{.split_k = split_k} : Knobs{});
}

std::unique_ptr<BaseArgument> make_packed_conv_argument(const Signature& signature, std::size_t rank, ConvShape shape,
                                                        const Arguments& arguments) {
    const Window& filter = shape.filter;
    for (const std::size_t size :
         {shape.input.size(), shape.output.size(), filter.lengths.size(), filter.strides.size(),
          filter.dilations.size(), filter.left_pads.size(), filter.right_pads.size()}) {
        if (size != rank)
            return make_invalid_argument(text("a list has ", size, " values but there are ", rank, " spatial axes"));
    }
    take_alignments(signature.op, arguments, shape);
    allow_unused_zeros(shape.filter, shape.output);
    return make_argument([&] { return make_conv_problem(signature, shape); }, arguments);
}

}  // namespace ck::detail
