// The one place where an im2col or col2im problem is validated.
#include <climits>

#include "core/operator_info.hpp"
#include "core/sliding_window.hpp"
#include "core/strided_tensor.hpp"

namespace ck {
namespace {

using detail::reject;

void require_unfolding(const Signature& signature) {
    if (signature.op != Operator::im2col && signature.op != Operator::col2im) {
        reject(to_string(signature), " is neither im2col nor col2im");
    }
}

}  // namespace

Problem make_unfold_problem(const Signature& signature, const UnfoldShape& shape) {
    require_unfolding(signature);
    if (shape.groups < 1) reject("the number of groups is ", shape.groups, " but must be 1 or more");
    auto unfold = std::make_shared<detail::UnfoldGeometry>();
    detail::set_signature(*unfold, signature);
    UnfoldShape& settled = unfold->shape = shape;
    detail::resolve_window(settled.input, settled.window, settled.output, *unfold);

    const bool writes_image = signature.op == Operator::col2im;
    const DataType type = signature.out.type;
    const auto image = detail::resolve_image(
        {"the image", type, {shape.groups, shape.n}, shape.c, settled.input, writes_image}, settled.image, unfold->x);
    std::int64_t rows = shape.n, columns = shape.c;
    for (std::size_t i = 0; i < settled.input.size(); ++i) {
        rows = detail::multiply_add(rows, settled.output[i], 0, "the matrix");
        columns = detail::multiply_add(columns, settled.window.lengths[i], 0, "the matrix");
    }
    const auto matrix = detail::resolve({.name = "the matrix",
                                         .type = type,
                                         .lengths = {shape.groups, rows, columns},
                                         .is_written = !writes_image && !shape.matrix_may_overlap},
                                        settled.matrix);
    if (image.bytes > 0 && shape.groups * shape.n > INT_MAX) {
        reject("there are ", shape.groups * shape.n, " images in all groups but the limit is 2^31 - 1");
    }
    add_tensor(*unfold, detail::Slot::a, Access::read, writes_image ? matrix : image);
    add_tensor(*unfold, detail::Slot::out, writes_image ? Access::added_to : Access::written,
               writes_image ? image : matrix);
    unfold->groups = shape.groups;
    unfold->n = shape.n;
    unfold->channels = image.bytes == 0 ? 0 : static_cast<int>(shape.c);
    return Problem(std::move(unfold));
}

const UnfoldShape& unfold_shape(const Problem& problem) {
    require_unfolding(problem.signature());
    return static_cast<const detail::UnfoldGeometry&>(problem.data()).shape;
}

}  // namespace ck
