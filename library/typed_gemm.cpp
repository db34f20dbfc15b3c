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

}  // namespace

std::unique_ptr<BaseArgument> make_gemm_argument(const Signature& signature, GemmShape shape,
                                                 const Arguments& arguments) {
    adapt(shape.a, signature.a[0], arguments.a, shape.m, shape.k);
    adapt(shape.b, signature.b[0], arguments.b, shape.k, shape.n);
    adapt(shape.out, signature.out, arguments.out, shape.m, shape.n);
    for (std::size_t i = 0; i < shape.ds.size(); ++i) {
        adapt(shape.ds[i], signature.ds[i], arguments.ds[i], shape.m, shape.n);
    }
    auto argument = std::make_unique<TypedArgument>();
    argument->arguments = arguments;
    try {
        argument->problem = make_problem(signature, shape);
    } catch (const Error& error) {
        argument->invalid_reason = error.what();
    }
    return argument;
}

}  // namespace ck::detail
