#include "ck/instances/detail/typed_strided.hpp"

#include <algorithm>

namespace ck::detail {
namespace {

/// Composable Kernel's max-pool clients turn 2-D strides into 3-D ones by inserting a 0, and do it twice to one list.
/// So surplus zeros are dropped where one follows another or meets a long axis, and then whatever is left over.
Sizes fitted(const std::vector<index_t>& given, const std::vector<index_t>& lengths, std::size_t axes) {
    Sizes strides;
    for (std::size_t i = 0; strides.size() < axes; ++i) {
        const bool is_surplus = given.size() - i > axes - strides.size();
        const bool is_stray = given[i] == 0 && (lengths[strides.size()] > 1 || (i > 0 && given[i - 1] == 0));
        if (!is_surplus || !is_stray) strides.push_back(given[i]);
    }
    return strides;
}

}  // namespace

void allow_unused_zeros(Window& window, const Sizes& output) {
    for (std::size_t i = 0; i < output.size(); ++i) {
        if (output[i] == 1 && window.strides[i] == 0) window.strides[i] = 1;
        if (window.lengths[i] == 1 && window.dilations[i] == 0) window.dilations[i] = 1;
    }
}

std::unique_ptr<BaseArgument> make_pool_argument(const Signature& signature, std::size_t rank, const TypedTensor& x,
                                                 const TypedTensor& y, Window window, const Arguments& arguments) {
    const bool forward = signature.op == Operator::pool_fwd;
    // Forward, Composable Kernel checks only the first of these, and reads as much of the others as it needs.
    for (const auto* list : {&x.lengths, &x.strides, &y.lengths, &y.strides}) {
        if (list->size() == rank + 2) continue;
        const std::string fault =
            text("a tensor is described by ", list->size(), " values but has ", rank + 2, " axes");
        if (!forward || list == &x.lengths) reject(fault);
        if (list->size() < rank + 2) return make_invalid_argument(fault);
    }
    for (const Sizes* list :
         {&window.lengths, &window.strides, &window.dilations, &window.left_pads, &window.right_pads}) {
        if (list->size() != rank)
            reject("the window is described by ", list->size(), " values but has ", rank, " axes");
    }
    if (x.lengths[0] != y.lengths[0] || x.lengths[1] != y.lengths[1])
        return make_invalid_argument("the input and the output differ in N or C");
    const auto strides_of = [&](const TypedTensor& tensor) { return fitted(tensor.strides, tensor.lengths, rank + 2); };
    const int y_alignment = alignment_of(forward ? arguments.out : arguments.a);
    PoolShape shape{.n = x.lengths[0],
                    .c = x.lengths[1],
                    .input = {x.lengths.begin() + 2, x.lengths.end()},
                    .window = std::move(window),
                    .output = {y.lengths.begin() + 2, y.lengths.begin() + std::ssize(x.lengths)},
                    .x = {strides_of(x), alignment_of(forward ? arguments.a : arguments.out)},
                    .y = {strides_of(y), std::min(y_alignment, alignment_of(arguments.indices))},
                    .propagate_nan = false};
    allow_unused_zeros(shape.window, shape.output);
    return make_argument([&] { return make_pool_problem(signature, shape); }, arguments);
}

std::unique_ptr<BaseArgument> make_scatter_argument(const Signature& signature, ScatterShape shape,
                                                    const Window& window, const Arguments& arguments) {
    const std::size_t rank = window.lengths.size();
    if (window.strides.size() < rank || window.dilations.size() < rank)
        return make_invalid_argument("the window has fewer strides or dilations than lengths");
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
