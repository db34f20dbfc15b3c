// The GEMM operators whose A and B are Tuples of tensors, which their functors merge. Each tensor has its own stride.
#pragma once

#include "ck/tensor_operation/gpu/device/device_gemm.hpp"

namespace ck::detail {

/// A value for each tensor of a Tuple.
template <class Tensors>
using PointersOf = std::array<const void*, Tensors::Size()>;
template <class Tensors>
using StridesOf = std::array<index_t, Tensors::Size()>;

template <class As, class Bs, class Ds>
struct MultiTensorOperator : tensor_operation::device::BaseOperator {
    static constexpr index_t NumATensor = As::Size(), NumBTensor = Bs::Size(), NumDTensor = Ds::Size();

    virtual std::unique_ptr<tensor_operation::device::BaseInvoker> MakeInvokerPointer() = 0;
};

}  // namespace ck::detail

namespace ck::tensor_operation::device {

template <class AsLayout, class BsLayout, class DsLayout, class ELayout, class As, class Bs, class Ds, class E,
          class AOp, class BOp, class CDEOp>
struct DeviceGemmMultipleABD : detail::MultiTensorOperator<As, Bs, Ds> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(detail::PointersOf<As> p_as, detail::PointersOf<Bs> p_bs,
                                                              detail::PointersOf<Ds> p_ds, void* p_e, index_t M,
                                                              index_t N, index_t K, detail::StridesOf<As> StrideAs,
                                                              detail::StridesOf<Bs> StrideBs,
                                                              detail::StridesOf<Ds> StrideDs, index_t StrideE, AOp, BOp,
                                                              CDEOp) = 0;
};

struct GemmMultiABDDesc {
    index_t M_, N_, K_;
    std::vector<index_t> stride_As_, stride_Bs_, stride_Ds_;
    index_t stride_C_;
};

/// One group, in a table on the device.
template <index_t NumATensor = 1, index_t NumBTensor = 1, index_t NumDTensor = 0>
struct GroupedGemmMultiABDKernelArgument {
    std::array<const void*, NumATensor> p_as_grid;
    std::array<const void*, NumBTensor> p_bs_grid;
    std::array<const void*, NumDTensor> p_ds_grid;
    void* p_e_grid;
    index_t M, N, K;
    std::array<index_t, NumATensor> StrideAs;
    std::array<index_t, NumBTensor> StrideBs;
    std::array<index_t, NumDTensor> StrideDs;
    index_t StrideE;
};

template <class AsLayout, class BsLayout, class DsLayout, class ELayout, class As, class Bs, class Ds, class E,
          class AOp, class BOp, class CDEOp>
struct DeviceGroupedGemmMultiABD : detail::MultiTensorOperator<As, Bs, Ds> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<detail::PointersOf<As>>& p_as,
                                                              std::vector<detail::PointersOf<Bs>>& p_bs,
                                                              std::vector<detail::PointersOf<Ds>>& p_ds,
                                                              std::vector<void*>& p_e,
                                                              std::vector<GemmMultiABDDesc>& gemm_desc, AOp = {},
                                                              BOp = {}, CDEOp = {}) = 0;
    virtual void SetElementwiseOps(BaseArgument* argument, AOp, BOp, CDEOp) const = 0;
};

/// It takes its groups from a table of GroupedGemmMultiABDKernelArgument, and ignores the vectors of pointers.
template <class... Parameters>
struct DeviceGroupedGemmMultiABDFixedNK : DeviceGroupedGemmMultiABD<Parameters...> {
    virtual std::size_t GetDeviceKernelArgSize(const BaseArgument* argument) const = 0;
    virtual void SetDeviceKernelArgs(BaseArgument* argument, const void* table) const = 0;
    virtual void SetKBatch(BaseArgument* argument, index_t kbatch) const = 0;
};

}  // namespace ck::tensor_operation::device
