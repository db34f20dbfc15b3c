// The GEMM operators with scales for blocks, as views of the linear problem.
#pragma once

#include "ck/instances/detail/typed_composed.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"
#include "ck/tensor_operation/gpu/device/device_gemm_multiple_d_ab_scale.hpp"

namespace ck::detail {

/// Whether it has the layouts of a linear problem, and no functors.
template <class Types>
inline constexpr bool is_plain_layer = std::is_same_v<
    Tuple<typename Types::ALayout, typename Types::BLayout, typename Types::DsLayout, typename Types::OutLayout,
          typename Types::AOp, typename Types::BOp, typename Types::Epilogue>,
    Tuple<tensor_layout::gemm::RowMajor, tensor_layout::gemm::ColumnMajor, Tuple<>, tensor_layout::gemm::RowMajor,
          epilogue::PassThrough, epilogue::PassThrough, epilogue::PassThrough>>;

template <class Scalar>
inline constexpr bool is_16_bit_float = std::is_same_v<Scalar, half_t> || std::is_same_v<Scalar, bhalf_t>;

template <class L0, class L1, class L2, class L3, class A, class AScale, class B, class BScale, class Ds, class E,
          index_t BlockM, index_t BlockN, index_t BlockK, class AOp, class BOp, class Op>
class Adapter<typed::DeviceGemmMultipleD_ABScale<L0, L1, L2, L3, A, AScale, B, BScale, Ds, E, BlockM, BlockN, BlockK,
                                                 AOp, BOp, Op>>
    final : public TypedOperator<typed::DeviceGemmMultipleD_ABScale<L0, L1, L2, L3, A, AScale, B, BScale, Ds, E, BlockM,
                                                                    BlockN, BlockK, AOp, BOp, Op>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if constexpr (is_plain_layer<typename Adapter::Types> && is_16_bit_float<E> &&
                      (std::is_same_v<A, f8_ocp_t> || std::is_same_v<A, f8_fnuz_t>) &&
                      std::is_same_v<Tuple<AScale, B, BScale>, Tuple<float, A, float>> && BlockM > 0 &&
                      BlockN == scale_block && BlockK == scale_block) {
            return linear_signature(data_type_of_v<A>, data_type_of_v<A>, data_type_of_v<E>);
        }
        return std::nullopt;
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, std::array<const void*, Ds::Size()>,
                                                      void* e, index_t m, index_t n, index_t k, index_t lda,
                                                      index_t ldb, std::array<index_t, Ds::Size()>, index_t lde,
                                                      const void* a_scales, const void* b_scales, AOp, BOp,
                                                      Op) override {
        return make_block_scaled_argument(signature().value(), {{m, n, k, 1, {lda}, {ldb}, {lde}}, {a, b, {}, e}},
                                          {a_scales, b_scales, BlockM});
    }

    void SetKBatch(BaseArgument* argument, index_t slices) const override {
        typed_argument(argument).knobs.split_k = slices;
    }
};

template <class L0, class L1, class L2, class A, class B, class BScale, class C, index_t BlockN, index_t BlockK,
          class AOp, class BOp, class Op>
class Adapter<typed::DeviceGemmV2BScale<L0, L1, L2, A, B, BScale, C, BlockN, BlockK, AOp, BOp, Op>> final
    : public TypedOperator<typed::DeviceGemmV2BScale<L0, L1, L2, A, B, BScale, C, BlockN, BlockK, AOp, BOp, Op>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    /// Only f16, since the order of the nibbles goes with the activations' type.
    static std::optional<Signature> signature() {
        if (!is_plain_layer<typename Adapter::Types> ||
            !std::is_same_v<Tuple<A, B, BScale, C>, Tuple<half_t, pk_i4_t, half_t, half_t>> || BlockN != 1 ||
            BlockK != scale_block)
            return std::nullopt;
        return linear_signature(DataType::f16, DataType::i4, DataType::f16);
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc,
                                                      index_t scales_stride, const void* scales, index_t slices, AOp,
                                                      BOp, Op) override {
        return make_int4_argument(signature().value(), {{m, n, k, 1, {lda}, {ldb}, {ldc}}, {a, b, {}, c}}, scales,
                                  scales_stride, {0, slices});
    }
};

}  // namespace ck::detail
