// The GEMM operators whose operands have a scale for each block. In the scales, the blocks along K run fastest.
#pragma once

#include "ck/tensor_operation/gpu/device/device_gemm.hpp"

namespace ck::tensor_operation::device {

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class AScale, class B, class BScale,
          class Ds, class E, index_t ScaleBlockM, index_t ScaleBlockN, index_t ScaleBlockK, class AOp, class BOp,
          class CDEOp>
struct DeviceGemmMultipleD_ABScale
    : detail::GemmOperator<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, CDEOp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b,
                                                              std::array<const void*, Ds::Size()> p_ds, void* p_e,
                                                              index_t M, index_t N, index_t K, index_t StrideA,
                                                              index_t StrideB, std::array<index_t, Ds::Size()> StrideDs,
                                                              index_t StrideE, const void* p_a_scale,
                                                              const void* p_b_scale, AOp, BOp, CDEOp) = 0;
    virtual void SetKBatch(BaseArgument* argument, index_t kbatch) const = 0;
};

/// K and StrideB count values, not bytes. From the lowest nibble up, each word of a pk_i4_t B holds the values 0, 2, 4,
/// 6, 1, 3, 5 and 7 of a run along K.
template <class ALayout, class BLayout, class CLayout, class A, class B, class BScale, class C, index_t ScaleBlockN,
          index_t ScaleBlockK, class AOp, class BOp, class COp>
struct DeviceGemmV2BScale : detail::PlainGemmOperator<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, index_t StrideScaleB,
                                                              const void* p_b_scale, index_t KSplit, AOp, BOp, COp) = 0;

    /// As in DeviceGemmV2.
    virtual bool GetPermuteB() { return false; }
    virtual index_t GetKPerBlock() { return 1; }
};

}  // namespace ck::tensor_operation::device
