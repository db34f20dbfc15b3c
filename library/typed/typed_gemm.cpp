#include "ck/instances/detail/typed_gemm.hpp"

#include <algorithm>

namespace ck::detail {
namespace {

void adapt(MatrixStorage& storage, Operand operand, const void* pointer, std::int64_t rows, std::int64_t columns) {
    storage.alignment = alignment_of(pointer);
    // Composable Kernel tolerates any stride on an axis of length 1, and programs pass 0 or 1 there.
    const bool row_major = operand.layout == Layout::row;
    const std::int64_t lines = row_major ? rows : columns;
    const std::int64_t line_length = row_major ? columns : rows;
    if (lines <= 1 && storage.ld) storage.ld = std::max(*storage.ld, line_length);
}

void adapt(GemmShape& shape, const Signature& signature, const GroupPointers& tensors) {
    adapt(shape.a, signature.a[0], tensors.a, shape.m, shape.k);
    adapt(shape.b, signature.b[0], tensors.b, shape.k, shape.n);
    adapt(shape.out, signature.out, tensors.out, shape.m, shape.n);
    for (std::size_t i = 0; i < shape.ds.size(); ++i)
        adapt(shape.ds[i], signature.ds[i], tensors.ds[i], shape.m, shape.n);
}

}  // namespace

std::unique_ptr<BaseArgument> make_gemm_argument(const Signature& signature, GemmShape shape,
                                                 const Arguments& arguments, const Knobs& knobs) {
    adapt(shape, signature, {arguments.a, arguments.b, arguments.ds, arguments.out});
    return make_argument([&] { return make_problem(signature, shape); }, arguments, knobs);
}

std::unique_ptr<BaseArgument> make_grouped_gemm_argument(const Signature& signature, std::vector<GemmShape> shapes,
                                                         const Arguments& arguments) {
    for (std::size_t i = 0; i < shapes.size(); ++i) adapt(shapes[i], signature, arguments.groups[i]);
    return make_argument([&] { return make_grouped_problem(signature, shapes); }, arguments, {});
}

}  // namespace ck::detail
