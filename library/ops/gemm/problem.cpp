// The one place where a GEMM problem is validated.
#include <algorithm>

#include "ck/instances/detail/gemm_geometry.hpp"
#include "core/fusions.hpp"
#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"

namespace ck {
namespace {

using detail::MatrixGeometry;
using detail::multiply_add;
using detail::reject;
using detail::Slot;

enum class Role { factor, addend, output };

struct MatrixDescription {
    const char* name;
    const char* ld_name;
    Role role;
    Operand operand;
    std::int64_t rows;
    std::int64_t columns;
};

std::int64_t elements_spanned(const MatrixGeometry& matrix, std::int64_t batch) {
    if (matrix.lines == 0 || matrix.line_length == 0 || batch == 0) return 0;
    const std::int64_t one = multiply_add(matrix.lines - 1, matrix.ld, matrix.line_length, matrix.name);
    return multiply_add(batch - 1, matrix.batch_stride, one, matrix.name);
}

// Entries may follow one another, or be interleaved line by line as attention heads are.
void require_distinct_entries(const MatrixGeometry& out, std::int64_t batch) {
    const std::int64_t one = elements_spanned(out, 1);
    if (batch <= 1 || out.batch_stride >= one) return;
    const std::int64_t line_of_all = multiply_add(batch - 1, out.batch_stride, out.line_length, out.name);
    if (out.batch_stride >= out.line_length && line_of_all <= out.ld) return;
    reject("the batch stride of the output is ", out.batch_stride, ", so its entries overlap; use at least ", one);
}

// Checks `storage`, fills in its packed strides, and returns the matrix as a kernel addresses it.
MatrixGeometry resolve(const MatrixDescription& description, std::int64_t batch, MatrixStorage& storage) {
    if (description.operand.layout == Layout::strided) reject(description.name, " must be row-major or column-major");
    const bool row_major = description.operand.layout == Layout::row;
    MatrixGeometry matrix{.name = description.name,
                          .ld_name = description.ld_name,
                          .lines = row_major ? description.rows : description.columns,
                          .line_length = row_major ? description.columns : description.rows,
                          .element_bytes = size_of(description.operand.type),
                          .alignment = storage.alignment};
    matrix.ld = storage.ld.value_or(matrix.line_length);
    const bool broadcast = description.role == Role::addend && matrix.ld == 0;
    if (matrix.ld < matrix.line_length && !broadcast) {
        reject(matrix.ld_name, " is ", matrix.ld, " but each ", row_major ? "row" : "column", " of ", matrix.name,
               " holds ", matrix.line_length, " elements; use at least that");
    }
    const std::int64_t packed_batch_stride = multiply_add(matrix.lines, matrix.ld, 0, matrix.name);
    multiply_add(matrix.ld, matrix.element_bytes, 0, matrix.name);
    storage.ld = matrix.ld;
    storage.batch_stride = storage.batch_stride.value_or(packed_batch_stride);
    if (*storage.batch_stride < 0) {
        reject("the batch stride of ", matrix.name, " is ", *storage.batch_stride, " but must not be negative");
    }
    matrix.batch_stride = batch > 1 ? *storage.batch_stride : 0;
    detail::require_alignment(storage.alignment, matrix.element_bytes, matrix.name);
    if (description.role == Role::output) require_distinct_entries(matrix, batch);
    return matrix;
}

detail::TensorExtent extent_of(const MatrixGeometry& matrix, Operand operand, std::int64_t batch) {
    const Layout layout = operand.layout;
    const std::int64_t bytes = multiply_add(elements_spanned(matrix, batch), matrix.element_bytes, 0, matrix.name);
    detail::TensorExtent extent{
        {.type = operand.type, .bytes = static_cast<std::size_t>(bytes), .alignment = matrix.alignment}, matrix.name};
    if (bytes == 0) return extent;
    const detail::ByteAxis lines = detail::byte_axis(matrix.lines, matrix.ld, matrix.element_bytes),
                           along = detail::byte_axis(matrix.line_length, 1, matrix.element_bytes);
    extent.axes = {detail::byte_axis(batch, matrix.batch_stride, matrix.element_bytes),
                   layout == Layout::row ? lines : along,
                   layout == Layout::row ? along : lines,
                   {matrix.element_bytes, 1}};
    return extent;
}

void validate_sizes(const Signature& signature, const GemmShape& shape) {
    if (signature.op != Operator::gemm || signature.a.size() != 1 || signature.b.size() != 1) {
        reject("a GEMM needs a gemm signature with one A and one B, not ", to_string(signature));
    }
    for (const auto& [name, size] : {std::pair{"M", shape.m}, {"N", shape.n}, {"K", shape.k}, {"batch", shape.batch}}) {
        if (size < 0) reject(name, " is ", size, " but must not be negative");
        if (size > detail::max_tensor_bytes) reject(name, " is ", size, " but must not exceed 2^60");
    }
    if (!shape.ds.empty() && shape.ds.size() != signature.ds.size()) {
        reject("the shape describes ", shape.ds.size(), " D tensors but the signature has ", signature.ds.size());
    }
}

std::shared_ptr<const detail::ProblemData> make_geometry(const Signature& signature, const GemmShape& shape) {
    validate_sizes(signature, shape);
    const std::int64_t m = shape.m, n = shape.n, k = shape.k, batch = shape.batch;
    auto gemm = std::make_shared<detail::GemmGeometry>();
    detail::set_signature(*gemm, signature);
    gemm->shape = shape;
    gemm->m = m;
    gemm->n = n;
    gemm->k = k;
    gemm->batch = batch;
    if (detail::multiplies_integers(signature) && m > 0 && n > 0) gemm->integer_depth = k;

    gemm->a_matrix = resolve({"A", "lda", Role::factor, signature.a[0], m, k}, batch, gemm->shape.a);
    gemm->b_matrix = resolve({"B", "ldb", Role::factor, signature.b[0], k, n}, batch, gemm->shape.b);
    gemm->out_matrix = resolve({"the output", "ldc", Role::output, signature.out, m, n}, batch, gemm->shape.out);
    add_tensor(*gemm, Slot::a, Access::read, extent_of(gemm->a_matrix, signature.a[0], batch));
    add_tensor(*gemm, Slot::b, Access::read, extent_of(gemm->b_matrix, signature.b[0], batch));
    add_tensor(*gemm, Slot::out, Access::written, extent_of(gemm->out_matrix, signature.out, batch));

    constexpr const char* d_names[max_d_tensors] = {"D0", "D1", "D2", "D3"};
    constexpr const char* d_ld_names[max_d_tensors] = {"ldd0", "ldd1", "ldd2", "ldd3"};
    const auto parts = detail::fusion_named(signature.epilogue).value_or(detail::Fusion{}).tensors;
    for (std::size_t i = 0; i < signature.ds.size(); ++i) {
        if (shape.ds.empty()) gemm->shape.ds.push_back({});
        MatrixStorage& storage = gemm->shape.ds[i];
        if (i < parts.size() && parts[i]->has_rows != parts[i]->has_columns) storage.ld = storage.ld.value_or(0);
        gemm->d_matrices.push_back(
            resolve({d_names[i], d_ld_names[i], Role::addend, signature.ds[i], m, n}, batch, storage));
        add_tensor(*gemm, detail::d_slot(i), Access::read_in_place,
                   extent_of(gemm->d_matrices[i], signature.ds[i], batch));
    }

    gemm->exchanges_a_and_b = signature.out.layout == Layout::col;
    if (gemm->exchanges_a_and_b) {
        std::swap(gemm->m, gemm->n);
        std::swap(gemm->a_matrix, gemm->b_matrix);
    }
    return gemm;
}

}  // namespace

Problem make_problem(const Signature& signature, const GemmShape& shape) {
    return Problem(make_geometry(signature, shape));
}

Problem make_grouped_problem(const Signature& signature, const std::vector<GemmShape>& groups) {
    validate_sizes(signature, {});
    auto grouped = std::make_shared<detail::GemmGeometry>();
    detail::set_signature(*grouped, signature);
    for (const GemmShape& shape : groups) {
        const auto number = static_cast<int>(grouped->groups.size());
        try {
            grouped->groups.push_back(make_geometry(signature, shape));
        } catch (const Error& error) {
            reject("group ", number, ": ", error.what());
        }
        const detail::ProblemData& group = *grouped->groups.back();
        for (const detail::TensorExtent& tensor : group.tensors) grouped->tensors.emplace_back(tensor).group = number;
        grouped->is_empty = grouped->is_empty && group.is_empty;
        grouped->integer_depth = std::max(grouped->integer_depth, group.integer_depth);
    }
    return Problem(std::move(grouped));
}

const GemmShape& gemm_shape(const Problem& problem) {
    if (!problem.data().groups.empty()) reject("a grouped problem has no single shape");
    if (problem.signature().op != Operator::gemm) reject(to_string(problem.signature()), " is not a GEMM");
    return static_cast<const detail::GemmGeometry&>(problem.data()).shape;
}

}  // namespace ck
