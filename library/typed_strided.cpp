#include "ck/instances/detail/typed_strided.hpp"

#include <algorithm>

namespace ck::detail {

void allow_unused_zeros(Window& window, const Sizes& output) {
    for (std::size_t i = 0; i < output.size(); ++i) {
        if (output[i] == 1 && window.strides[i] == 0) window.strides[i] = 1;
        if (window.lengths[i] == 1 && window.dilations[i] == 0) window.dilations[i] = 1;
    }
}

std::unique_ptr<BaseArgument> make_pool_argument(const Signature& signature, std::size_t rank, const TypedTensor& x,
                                                 const TypedTensor& y, Window window, const Arguments& arguments) {
    for (const std::size_t size : {x.lengths.size(), x.strides.size(), y.lengths.size(), y.strides.size()}) {
        if (size != rank + 2) reject("a tensor is described by ", size, " values but has ", rank + 2, " axes");
    }
    for (const Sizes* list :
         {&window.lengths, &window.strides, &window.dilations, &window.left_pads, &window.right_pads}) {
        if (list->size() != rank)
            reject("the window is described by ", list->size(), " values but has ", rank, " axes");
    }
    if (x.lengths[0] != y.lengths[0] || x.lengths[1] != y.lengths[1])
        return make_invalid_argument("the input and the output differ in N or C");
    const bool forward = signature.op == Operator::pool_fwd;
    const int y_alignment = alignment_of(forward ? arguments.out : arguments.a);
    PoolShape shape{.n = x.lengths[0],
                    .c = x.lengths[1],
                    .input = {x.lengths.begin() + 2, x.lengths.end()},
                    .window = std::move(window),
                    .output = {y.lengths.begin() + 2, y.lengths.end()},
                    .x = {sizes_of(x.strides), alignment_of(forward ? arguments.a : arguments.out)},
                    .y = {sizes_of(y.strides), std::min(y_alignment, alignment_of(arguments.indices))}};
    allow_unused_zeros(shape.window, shape.output);
    return make_argument([&] { return make_pool_problem(signature, shape); }, arguments);
}

std::unique_ptr<BaseArgument> make_scatter_argument(const Signature& signature, ScatterShape shape,
                                                    const Window& window, const Arguments& arguments) {
    const std::size_t rank = window.lengths.size();
    if (window.strides.size() != rank || window.dilations.size() != rank)
        reject("the window's lengths, strides and dilations differ in size");
    shape.indices_repeat = false;
    for (std::size_t i = 0; i < rank; ++i) {
        // A window of 1 overlaps nothing, even with the stride of 0 that an unused axis is given.
        shape.indices_repeat |=
            window.lengths[i] > 1 && (window.lengths[i] - 1) * window.dilations[i] >= window.strides[i];
    }
    return make_argument([&] { return make_scatter_problem(signature, shape); }, arguments);
}

std::unique_ptr<BaseArgument> make_permute_argument(const Signature& signature, PermuteShape shape,
                                                    const Arguments& arguments) {
    shape.in.alignment = alignment_of(arguments.a);
    shape.out.alignment = alignment_of(arguments.out);
    return make_argument([&] { return make_permute_problem(signature, shape); }, arguments);
}

std::unique_ptr<BaseArgument> make_unfold_argument(const Signature& signature, UnfoldShape shape,
                                                   const Arguments& arguments) {
    const bool writes_matrix = signature.op == Operator::im2col;
    shape.image.alignment = alignment_of(writes_matrix ? arguments.a : arguments.out);
    shape.matrix.alignment = alignment_of(writes_matrix ? arguments.out : arguments.a);
    // Composable Kernel's own example writes such a matrix.
    shape.matrix_may_overlap = true;
    allow_unused_zeros(shape.window, shape.output);
    return make_argument([&] { return make_unfold_problem(signature, shape); }, arguments);
}

}  // namespace ck::detail
