// The GEMM operators that go on to the statistics of each row. All their results are overwritten.
#pragma once

#include "ck/tensor_operation/gpu/device/device_gemm.hpp"

namespace ck::tensor_operation::device {

/// H is HOp of the layer norm of each row that CDEOp gives. Gamma and beta have N elements.
template <class ALayout, class BLayout, class DsLayout, class HLayout, class A, class B, class Ds, class Gamma,
          class Beta, class H, class AOp, class BOp, class CDEOp, class HOp>
struct DeviceGemmMultipleDLayernorm
    : detail::GemmOperator<ALayout, BLayout, DsLayout, HLayout, A, B, Ds, H, AOp, BOp, CDEOp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* p_a, const void* p_b, std::array<const void*, Ds::Size()> p_ds, const void* p_gamma,
        const void* p_beta, void* p_h, index_t M, index_t N, index_t K, index_t StrideA, index_t StrideB,
        std::array<index_t, Ds::Size()> StrideDs, index_t StrideH, double epsilon, AOp, BOp, CDEOp, HOp) = 0;
};

/// C = A B + bias + the Ds, and each reduction has a value for each row of that. The last four arrays point to functors
/// on the host. Their types, like all others, are those of the function that lists the instances.
template <index_t NumDTensor, index_t NumReduce>
struct DeviceGemmReduce : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* p_a, const void* p_b, const void* p_bias, std::array<const void*, NumDTensor> p_ds, void* p_c,
        std::array<void*, NumReduce> p_reduces, index_t M, index_t N, index_t K, index_t StrideA, index_t StrideB,
        index_t StrideC, std::array<index_t, NumDTensor> StrideDs, std::array<void*, 3> gemm_ops,
        std::array<void*, NumDTensor> d_ops, std::array<void*, NumReduce> ops_before_sum,
        std::array<void*, NumReduce> ops_after_sum, index_t BatchCount = 1) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <index_t NumDTensor, index_t NumReduce>
using DeviceGemmReducePtr = std::unique_ptr<DeviceGemmReduce<NumDTensor, NumReduce>>;

}  // namespace ck::tensor_operation::device
