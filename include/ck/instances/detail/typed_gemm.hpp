// From the template arguments and call parameters of the typed GEMM operators to a Signature and a Problem.
#pragma once

#include "ck/instances/detail/typed_operator.hpp"
#include "ck/instances/gemm.hpp"
#include "ck/tensor_operation/gpu/device/tensor_layout.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

template <class Tag, class Scalar>
constexpr std::optional<Operand> matrix_operand() {
    constexpr bool row_major = std::is_same_v<Tag, tensor_layout::gemm::RowMajor>;
    if constexpr (has_data_type<Scalar> && (row_major || std::is_same_v<Tag, tensor_layout::gemm::ColumnMajor>)) {
        return Operand{data_type_of_v<Scalar>, row_major ? Layout::row : Layout::col};
    } else {
        return std::nullopt;
    }
}

template <class... Tags, class... Scalars>
std::optional<SmallList<Operand, max_d_tensors>> matrix_operands(Tuple<Tags...>*, Tuple<Scalars...>*) {
    if (sizeof...(Tags) > max_d_tensors || !(matrix_operand<Tags, Scalars>() && ...)) return std::nullopt;
    return SmallList<Operand, max_d_tensors>{*matrix_operand<Tags, Scalars>()...};
}

/// Nothing if a type, layout or functor is one that no instance can have.
template <class ALayout, class BLayout, class DsLayout, class OutLayout, class A, class B, class Ds, class Out,
          class AOp, class BOp, class Epilogue>
std::optional<Signature> typed_gemm_signature() {
    if constexpr (has_name<AOp> && has_name<BOp> && has_name<Epilogue>) {
        const auto a = matrix_operand<ALayout, A>();
        const auto b = matrix_operand<BLayout, B>();
        const auto out = matrix_operand<OutLayout, Out>();
        const auto ds = matrix_operands(static_cast<DsLayout*>(nullptr), static_cast<Ds*>(nullptr));
        if (a && b && out && ds) {
            Signature signature = gemm_signature(*a, *b, *out, Epilogue::name, *ds);
            signature.a_functor = AOp::name;
            signature.b_functor = BOp::name;
            return signature;
        }
    }
    return std::nullopt;
}

/// Takes alignments from the pointers. It does not throw for an invalid shape: the argument is then unsupported.
CK_API std::unique_ptr<BaseArgument> make_gemm_argument(const Signature& signature, GemmShape shape,
                                                        const Arguments& arguments);

}  // namespace ck::detail
