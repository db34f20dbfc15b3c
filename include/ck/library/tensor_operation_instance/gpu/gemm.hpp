#pragma once

#include "ck/instances/detail/typed_gemm.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_gemm.hpp"

namespace ck::detail {

template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp>
class Adapter<tensor_operation::device::DeviceGemm<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp>> final
    : public TypedOperator<tensor_operation::device::DeviceGemm<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_gemm_signature<ALayout, BLayout, Tuple<>, CLayout, A, B, Tuple<>, C, AOp, BOp, COp>();
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* a, const void* b, void* c, index_t m, index_t n,
                                                      index_t k, index_t lda, index_t ldb, index_t ldc, AOp, BOp,
                                                      COp epilogue) override {
        const GemmShape shape{m, n, k, 1, {lda}, {ldb}, {ldc}};
        return make_gemm_argument(*signature(), shape, {a, b, {}, c, functor_value(epilogue)});
    }
};

}  // namespace ck::detail
