// The products of a GEMM problem, and the rules that all its kernel families share.
#pragma once

#include "ck/kernel/gemm/spec.hpp"

namespace ck::detail {

/// The product itself, if the problem is not grouped.
inline const GemmGeometry& gemm_of(const Request& request) { return static_cast<const GemmGeometry&>(request.problem); }

inline bool is_grouped(const Request& request) { return !request.problem.groups.empty(); }

/// Calls visit(geometry, group index) for the one product, or for each group that has an output.
template <class Visit>
void for_each_gemm(const Request& request, Visit visit) {
    if (!is_grouped(request)) visit(gemm_of(request), std::size_t{0});
    for (std::size_t index = 0; index < request.problem.groups.size(); ++index) {
        const auto& group = static_cast<const GemmGeometry&>(*request.problem.groups[index]);
        if (!group.is_empty) visit(group, index);
    }
}

/// The first refusal that `check` gives for any product of the problem.
template <class Check>
Support support_each_gemm(const Request& request, Check check) {
    Support first;
    for_each_gemm(request, [&](const GemmGeometry& gemm, std::size_t index) {
        if (!first) return;
        first = check(gemm);
        if (!first && is_grouped(request)) first = refuse("in group ", index, ", ", first.reason());
    });
    return first;
}

/// The epilogue is left for the caller to set.
inline BoundGemm bind(const GemmGeometry& gemm, const Arguments& arguments, std::size_t group) {
    GroupPointers tensors = arguments.groups.empty()
                                ? GroupPointers{arguments.a, arguments.b, arguments.ds, arguments.out}
                                : arguments.groups[group];
    if (gemm.exchanges_a_and_b) std::swap(tensors.a, tensors.b);
    const auto refer = [](const void* data, const MatrixGeometry& matrix) {
        return MatrixRef{.data = data, .ld = matrix.ld, .batch_stride = matrix.batch_stride};
    };
    BoundGemm bound{.a = refer(tensors.a, gemm.a_matrix),
                    .b = refer(tensors.b, gemm.b_matrix),
                    .output = {.out = refer(tensors.out, gemm.out_matrix), .ds = {}, .epilogue = {}},
                    .m = gemm.m,
                    .n = gemm.n,
                    .k = gemm.k};
    for (std::size_t i = 0; i < tensors.ds.size(); ++i) bound.output.ds[i] = refer(tensors.ds[i], gemm.d_matrices[i]);
    return bound;
}

/// Bytes that the product must read and write at the least.
inline double bytes_moved(const GemmGeometry& gemm) {
    double bytes = 0;
    for (const MatrixGeometry* matrix : {&gemm.a_matrix, &gemm.b_matrix, &gemm.out_matrix}) {
        // The product of a convolution has no shape, and no batch strides either.
        const bool is_shared = gemm.shape.batch > 1 && matrix->batch_stride == 0;
        bytes += double(matrix->lines) * double(matrix->line_length) * matrix->element_bytes *
                 double(is_shared ? 1 : gemm.batch);
    }
    return bytes;
}

/// True if every line of the matrix starts at a multiple of `bytes`.
inline bool has_aligned_lines(const MatrixGeometry& matrix, int bytes) {
    const std::int64_t elements = larger(bytes / matrix.element_bytes, 1);
    return matrix.alignment >= bytes && (matrix.lines <= 1 || matrix.ld % elements == 0) &&
           matrix.batch_stride % elements == 0;
}

/// Refuses unless every line of the matrix consists of whole, aligned vectors of this many elements.
inline Support require_vectors(const MatrixGeometry& matrix, int elements) {
    const int bytes = smaller(elements * matrix.element_bytes, 16);
    const char* const way_out = "use an instance with narrower vectors";
    if (matrix.lines == 0 || matrix.line_length == 0) return {};
    if (matrix.alignment < bytes) {
        return refuse("the pointer to ", matrix.name, " is aligned to ", matrix.alignment,
                      " bytes but this instance needs ", bytes, "; align it or ", way_out);
    }
    if (matrix.line_length % elements != 0) {
        return refuse("the contiguous side of ", matrix.name, " is ", matrix.line_length,
                      " but this instance needs a multiple of ", elements, "; ", way_out);
    }
    if (has_aligned_lines(matrix, bytes)) return {};
    const bool ld_is_wrong = matrix.lines > 1 && matrix.ld * matrix.element_bytes % bytes != 0;
    return refuse(ld_is_wrong ? matrix.ld_name : text("the batch stride of ", matrix.name), " is ",
                  ld_is_wrong ? matrix.ld : matrix.batch_stride, " but this instance needs a multiple of ",
                  bytes / matrix.element_bytes, "; pad it or ", way_out);
}

/// The same for the output and for the Ds that are read along rows as it is written.
inline Support require_output_vectors(const GemmGeometry& gemm, int elements) {
    for (std::size_t i = 0; i < gemm.d_matrices.size(); ++i) {
        if (gemm.kernel_signature.ds[i].layout != Layout::row) continue;
        if (Support support = require_vectors(gemm.d_matrices[i], elements); !support) return support;
    }
    return require_vectors(gemm.out_matrix, elements);
}

}  // namespace ck::detail
