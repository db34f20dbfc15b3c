// A GEMM and then a norm or two reductions. Each entry is an instance of the GEMM, and the rest runs on its pick.
#pragma once

#include "ck/instances/detail/typed_composed.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm.hpp"
#include "ck/tensor_operation/gpu/device/device_gemm_multiple_d_layernorm.hpp"

namespace ck::detail {

template <class ALayout, class BLayout, class DsLayout, class HLayout, class A, class B, class Ds, class Gamma,
          class Beta, class H, class AOp, class BOp, class Op, class HOp>
class Adapter<typed::DeviceGemmMultipleDLayernorm<ALayout, BLayout, DsLayout, HLayout, A, B, Ds, Gamma, Beta, H, AOp,
                                                  BOp, Op, HOp>>
    final : public TypedOperator<typed::DeviceGemmMultipleDLayernorm<ALayout, BLayout, DsLayout, HLayout, A, B, Ds,
                                                                     Gamma, Beta, H, AOp, BOp, Op, HOp>> {
    using Row = tensor_layout::gemm::RowMajor;
    static constexpr bool is_known =
        std::is_same_v<Tuple<DsLayout, HLayout, Ds, Gamma, Beta, Op, HOp>,
                       Tuple<Tuple<Row, Row>, Row, Tuple<H, H>, H, H, epilogue::AddReluAdd, epilogue::PassThrough>>;

public:
    using Adapter::TypedOperator::TypedOperator;

    /// The norm adds the second D.
    static std::optional<Signature> signature() {
        if (!is_known) return std::nullopt;
        return typed_gemm_signature<
            GemmTypes<ALayout, BLayout, Tuple<Row>, Row, A, B, Tuple<H>, H, AOp, BOp, epilogue::AddRelu>>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b,
                                                      std::array<const void*, Ds::Size()> ds, const void* gamma,
                                                      const void* beta, void* h, index_t m, index_t n, index_t k,
                                                      index_t lda, index_t ldb, std::array<index_t, Ds::Size()> ldds,
                                                      index_t ldh, double epsilon, AOp, BOp, Op, HOp) override {
        return make_gemm_norm_argument(signature().value(),
                                       {{m, n, k, 1, {lda}, {ldb}, {ldh}, {{ldds.front()}}}, {a, b, {ds.front()}, h}},
                                       {ds.back(), ldds.back(), gamma, beta, epsilon});
    }
};

/// Its functors are PassThrough, but for UnarySquare before the second sum and UnaryDivide after each.
template <class A, class B, class C, class ALayout, class BLayout, class CLayout>
class GemmMomentsAdapter final : public TypedOperator<typed::DeviceGemmReduce<1, 2>> {
    using Row = tensor_layout::gemm::RowMajor;
    using Same = epilogue::PassThrough;
    using Divide = tensor_operation::element_wise::UnaryDivide;

    struct BiasAndResidual {
        static constexpr const char* name = "bias+residual";
    };

public:
    using TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (!std::is_same_v<CLayout, Row>) return std::nullopt;
        return typed_gemm_signature<
            GemmTypes<ALayout, BLayout, Tuple<Row, Row>, Row, A, B, Tuple<C, C>, C, Same, Same, BiasAndResidual>>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, const void* bias,
                                                      std::array<const void*, 1> ds, void* c,
                                                      std::array<void*, 2> results, index_t m, index_t n, index_t k,
                                                      index_t lda, index_t ldb, index_t ldc,
                                                      std::array<index_t, 1> ldds, std::array<void*, 3>,
                                                      std::array<void*, 1>, std::array<void*, 2>,
                                                      std::array<void*, 2> divides, index_t batch) override {
        if (batch != 1) return make_invalid_argument(text("BatchCount is ", batch, " but must be 1"));
        if (divides[0] == nullptr || divides[1] == nullptr)
            return make_invalid_argument("each sum needs a pointer to the UnaryDivide that follows it");
        const auto moment = [&](int i) {
            return RowMoment{results[i], static_cast<const Divide*>(divides[i])->divider_};
        };
        return make_gemm_moments_argument(
            signature().value(), {{m, n, k, 1, {lda}, {ldb}, {ldc}, {{0}, {ldds[0]}}}, {a, b, {bias, ds[0]}, c}},
            moment(0), moment(1));
    }
};

}  // namespace ck::detail

namespace ck::tensor_operation::device::instance {

/// The bias and the D have the type of C, and the means are f32.
template <class A, class B, class C, class ALayout, class BLayout, class CLayout>
std::vector<DeviceGemmReducePtr<1, 2>> get_device_gemm_add_add_mean_squaremean_instances() {
    return ck::detail::make_operators<DeviceGemmReduce<1, 2>,
                                      ck::detail::GemmMomentsAdapter<A, B, C, ALayout, BLayout, CLayout>>();
}

}  // namespace ck::tensor_operation::device::instance
