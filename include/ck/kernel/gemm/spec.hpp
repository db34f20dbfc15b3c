// The compile-time description of a GEMM instance, and the run-time one that every GEMM kernel receives.
#pragma once

#include <tuple>

#include "ck/epilogue/pass_through.hpp"
#include "ck/instances/detail/gemm_geometry.hpp"
#include "ck/instances/detail/instance_record.hpp"
#include "ck/kernel/core/element.hpp"

namespace ck::detail {

/// An operand whose values are stored as `Type`, and rounded to `Compute` before they are multiplied.
template <DataType Type, Layout Order, DataType Compute = Type>
struct Matrix {
    static constexpr DataType type = stored_as(Type);
    static constexpr DataType compute = Compute;
    static constexpr bool row_major = Order == Layout::row;
    static constexpr Operand operand{type, Order};
    using Element = element_t<type>;
};

/// What becomes of finished sums. Code that depends only on this is shared by all layouts of A and B.
template <class SumType, class OutMatrix, class Functor, class... DMatrices>
struct OutputSpec {
    using Sum = SumType;
    using Out = OutMatrix;
    using Epilogue = Functor;
    /// The functor's result, which is then rounded or saturated to the output type.
    using Result = sum_t<Out::type>;
    static constexpr bool is_plain = std::is_same_v<Functor, epilogue::PassThrough>;
    static constexpr bool runs_fusions = std::is_same_v<Functor, FusedSteps>;

    template <std::size_t Index>
    using D = std::tuple_element_t<Index, std::tuple<DMatrices...>>;
    using DIndices = std::index_sequence_for<DMatrices...>;

    static_assert(!runs_fusions ||
                      (std::is_same_v<Sum, float> && std::is_same_v<Result, float> && size_of(Out::type) > 1),
                  "epilogues: fusions need sums in f32, and an output of f16, bf16 or f32");
    static_assert(Out::row_major, "the library runs a column-major output on the transposed row-major instance");
};

/// What a kernel applies where it runs no fusion.
template <class Output>
using functor_unless_fused_t =
    std::conditional_t<Output::runs_fusions, epilogue::PassThrough, typename Output::Epilogue>;

/// An instance is a struct that derives from this and adds a `label` and its kernel family's `config`.
template <class AMatrix, class BMatrix, class OutMatrix, class Functor = epilogue::PassThrough, class... DMatrices>
struct GemmSpec {
    using A = AMatrix;
    using B = BMatrix;
    using Sum = sum_t<size_of(A::type) >= size_of(B::type) ? A::type : B::type>;
    using Output = OutputSpec<Sum, OutMatrix, Functor, DMatrices...>;
    using Epilogue = Functor;

    /// True if consecutive elements in memory are consecutive along K.
    static constexpr bool a_k_major = A::row_major;
    static constexpr bool b_k_major = !B::row_major;

    static constexpr Signature signature = [] {
        Signature result =
            gemm_signature(A::operand, B::operand, OutMatrix::operand, Functor::name, {DMatrices::operand...});
        result.a_compute = A::compute;
        result.b_compute = B::compute;
        return result;
    }();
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

/// One product with its tensors.
struct BoundGemm {
    MatrixRef a, b;
    OutputRef output;
    std::int64_t m, n, k;
};

}  // namespace ck::detail
