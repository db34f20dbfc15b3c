// The compile-time description of a GEMM instance, and the run-time one that every GEMM kernel receives.
#pragma once

#include <tuple>

#include "ck/instances/detail/gemm_geometry.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/element.hpp"
#include "ck/tensor_operation/gpu/element/element_wise_operation.hpp"

namespace ck::detail {

template <DataType Type, Layout Order>
struct Matrix {
    static constexpr DataType type = Type;
    static constexpr bool row_major = Order == Layout::row;
    static constexpr Operand operand{Type, Order};
    using Element = element_t<Type>;
};

/// An instance is a struct that derives from this and adds a `label` and its kernel family's `config`.
template <class AMatrix, class BMatrix, class OutMatrix, class Functor = tensor_operation::element_wise::PassThrough,
          class... DMatrices>
struct GemmSpec {
    using A = AMatrix;
    using B = BMatrix;
    using Out = OutMatrix;
    using Epilogue = Functor;
    using Sum = sum_t<A::type>;

    template <std::size_t Index>
    using D = std::tuple_element_t<Index, std::tuple<DMatrices...>>;
    static constexpr std::size_t d_count = sizeof...(DMatrices);

    /// True if consecutive elements in memory are consecutive along K.
    static constexpr bool a_k_major = A::row_major;
    static constexpr bool b_k_major = !B::row_major;

    static_assert(Out::row_major, "the library runs a column-major output on the transposed row-major instance");
    static constexpr Signature signature =
        gemm_signature(A::operand, B::operand, Out::operand, Epilogue::name, {DMatrices::operand...});
};

/// A matrix in device memory.
struct MatrixRef {
    const void* data = nullptr;
    std::int64_t ld = 0;
    std::int64_t batch_stride = 0;

    template <class Format>
    CK_HOST_DEVICE const typename Format::Element* at(std::int64_t entry, std::int64_t row, std::int64_t column) const {
        return static_cast<const typename Format::Element*>(data) + entry * batch_stride +
               (Format::row_major ? row * ld + column : column * ld + row);
    }
};

/// Everything that is needed to turn a sum into an element of the output.
struct OutputRef {
    MatrixRef out;
    MatrixRef ds[max_d_tensors];
    FunctorBytes epilogue;

    template <class Format>
    CK_HOST_DEVICE typename Format::Element* at(std::int64_t entry, std::int64_t row, std::int64_t column) const {
        return const_cast<typename Format::Element*>(out.at<Format>(entry, row, column));
    }
};

inline const GemmGeometry& gemm_of(const Request& request) { return static_cast<const GemmGeometry&>(request.problem); }

inline MatrixRef make_matrix_ref(const void* data, const MatrixGeometry& matrix) {
    return {.data = data, .ld = matrix.ld, .batch_stride = matrix.batch_stride};
}

inline OutputRef make_output_ref(const GemmGeometry& gemm, const Arguments& arguments) {
    OutputRef output{
        .out = make_matrix_ref(arguments.out, gemm.out_matrix), .ds = {}, .epilogue = arguments.epilogue.bytes()};
    for (std::size_t i = 0; i < arguments.ds.size(); ++i) {
        output.ds[i] = make_matrix_ref(arguments.ds[i], gemm.d_matrices[i]);
    }
    return output;
}

/// Refuses unless every line of the matrix starts at a multiple of `bytes`.
inline Support require_aligned_lines(const MatrixGeometry& matrix, int bytes) {
    const std::int64_t elements = bytes / matrix.element_bytes;
    if (matrix.alignment < bytes) {
        return refuse("the pointer to ", matrix.name, " is aligned to ", matrix.alignment,
                      " bytes but this instance needs ", bytes, "; align it or use an instance with narrower accesses");
    }
    if (matrix.lines > 1 && matrix.ld % elements != 0) {
        return refuse(matrix.ld_name, " is ", matrix.ld, " but this instance needs a multiple of ", elements,
                      "; pad it to ", round_up(matrix.ld, elements), " or use an instance with narrower accesses");
    }
    if (matrix.batch_stride % elements != 0) {
        return refuse("the batch stride of ", matrix.name, " is ", matrix.batch_stride,
                      " but this instance needs a multiple of ", elements,
                      "; pad it or use an instance with narrower accesses");
    }
    return {};
}

}  // namespace ck::detail
