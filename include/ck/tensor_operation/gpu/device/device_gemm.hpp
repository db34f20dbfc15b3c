// The GEMM operators. A is M x K and B is K x N. Strides are leading dimensions, in elements, and a D with stride 0
// is one repeated vector. The output is always overwritten.
#pragma once

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::detail {

/// The template arguments of a GEMM operator, by name. `ComputeType` is void if it has none.
template <class ALayoutTag, class BLayoutTag, class DsLayoutTags, class OutLayoutTag, class AType, class BType,
          class DsTypes, class OutType, class AFunctor, class BFunctor, class OutFunctor, class ComputeType = void>
struct GemmTypes {
    static_assert(DsLayoutTags::Size() == DsTypes::Size(), "DsLayout and DsDataType must have the same size");

    using ALayout = ALayoutTag;
    using BLayout = BLayoutTag;
    using DsLayout = DsLayoutTags;
    using OutLayout = OutLayoutTag;
    using A = AType;
    using B = BType;
    using Ds = DsTypes;
    using Out = OutType;
    using AOp = AFunctor;
    using BOp = BFunctor;
    using Epilogue = OutFunctor;
    using Compute = ComputeType;
};

template <class... Parameters>
struct GemmOperator : tensor_operation::device::BaseOperator {
    using Types = GemmTypes<Parameters...>;
    static constexpr index_t NumDTensor = Types::Ds::Size();

    virtual std::unique_ptr<tensor_operation::device::BaseInvoker> MakeInvokerPointer() = 0;
};

template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp,
          class Compute = void>
using PlainGemmOperator = GemmOperator<ALayout, BLayout, Tuple<>, CLayout, A, B, Tuple<>, C, AOp, BOp, COp, Compute>;

}  // namespace ck::detail

namespace ck::tensor_operation::device {

template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp>
struct DeviceGemm : detail::PlainGemmOperator<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, AOp, BOp, COp) = 0;
};

/// An operand wider than `ComputeType` is rounded to it before it is multiplied.
template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp,
          class ComputeType = C>
struct DeviceGemmSplitK : detail::PlainGemmOperator<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp, ComputeType> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, AOp, BOp, COp, index_t KBatch) = 0;
};

template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp>
struct DeviceGemmV2 : detail::PlainGemmOperator<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, index_t KSplit, AOp, BOp, COp) = 0;

    /// Whether a program must first cut an operand into tiles, and the K of those. Every instance reads plain matrices.
    virtual bool GetPermuteA() { return false; }
    virtual bool GetPermuteB() { return false; }
    virtual index_t GetKPerBlock() { return 1; }
};

/// `NumSKBlocks` is 0 for no stream-K, -1 for the library's choice, or a number of blocks.
template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp>
struct DeviceGemmStreamK : detail::PlainGemmOperator<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, AOp, BOp, COp,
                                                              index_t NumSKBlocks = 0) = 0;
};

template <class ALayout, class BLayout, class CLayout, class A, class B, class C, class AOp, class BOp, class COp>
struct DeviceBatchedGemm : detail::PlainGemmOperator<ALayout, BLayout, CLayout, A, B, C, AOp, BOp, COp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b, void* p_c, index_t M,
                                                              index_t N, index_t K, index_t StrideA, index_t StrideB,
                                                              index_t StrideC, index_t BatchStrideA,
                                                              index_t BatchStrideB, index_t BatchStrideC, index_t Batch,
                                                              AOp, BOp, COp) = 0;
};

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds, class E, class AOp,
          class BOp, class CDEOp>
struct DeviceGemmMultipleD : detail::GemmOperator<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, CDEOp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b,
                                                              std::array<const void*, Ds::Size()> p_ds, void* p_e,
                                                              index_t M, index_t N, index_t K, index_t StrideA,
                                                              index_t StrideB, std::array<index_t, Ds::Size()> StrideDs,
                                                              index_t StrideE, AOp, BOp, CDEOp) = 0;
};

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds, class E, class AOp,
          class BOp, class CDEOp>
struct DeviceGemmMultipleDSplitK
    : detail::GemmOperator<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, CDEOp> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(const void* p_a, const void* p_b,
                                                              std::array<const void*, Ds::Size()> p_ds, void* p_e,
                                                              index_t M, index_t N, index_t K, index_t StrideA,
                                                              index_t StrideB, std::array<index_t, Ds::Size()> StrideDs,
                                                              index_t StrideE, index_t KBatch, AOp, BOp, CDEOp) = 0;
};

struct GemmDesc {
    index_t M_, N_, K_;
    index_t stride_A_, stride_B_, stride_C_;
    std::vector<index_t> stride_Ds_;
};

/// One group, in a table on the device. With no D it has the size and the offsets that it has with one, and programs
/// rely on that.
template <index_t NumDTensor = 0>
struct GroupedGemmKernelArgument {
    GroupedGemmKernelArgument() = default;
    CK_HOST_DEVICE GroupedGemmKernelArgument(const void* a, const void* b, std::array<const void*, NumDTensor> ds,
                                             void* e, index_t m, index_t n, index_t k, index_t lda, index_t ldb,
                                             std::array<index_t, NumDTensor> ldds, index_t lde)
        : p_a_grid(a),
          p_b_grid(b),
          p_ds_grid(ds),
          p_e_grid(e),
          M(m),
          N(n),
          K(k),
          StrideA(lda),
          StrideB(ldb),
          StrideDs(ldds),
          StrideE(lde) {}

    const void* p_a_grid;
    const void* p_b_grid;
    std::array<const void*, NumDTensor> p_ds_grid;
    void* p_e_grid;
    index_t M, N, K;
    index_t StrideA, StrideB;
    std::array<index_t, NumDTensor> StrideDs;
    index_t StrideE;
};

template <index_t NumDTensor = 0>
using GroupedGemmTileLoopKernelArguments = GroupedGemmKernelArgument<NumDTensor>;

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds, class E, class AOp,
          class BOp, class CDEOp, class Compute = A>
struct DeviceGroupedGemm : detail::GemmOperator<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, CDEOp,
                                                // By default each operand keeps its type, even where A is the narrower.
                                                std::conditional_t<std::is_same_v<Compute, A>, void, Compute>> {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<const void*>& p_a,
                                                              std::vector<const void*>& p_b,
                                                              std::vector<std::array<const void*, Ds::Size()>>& p_ds,
                                                              std::vector<void*>& p_e, std::vector<GemmDesc>& gemm_desc,
                                                              AOp, BOp, CDEOp) = 0;

    /// The bytes of the table of groups. It is 0 for an operator that takes them from the vectors, and any table is
    /// then ignored.
    virtual std::size_t GetDeviceKernelArgSize(const BaseArgument* argument) const = 0;
    virtual void SetDeviceKernelArgs(BaseArgument* argument, const void* table) const = 0;
    /// First copies the table from the host.
    virtual void SetDeviceKernelArgs(BaseArgument* argument, void* table, const void* on_host) const = 0;
};

template <class ALayout, class BLayout, class DsLayout, class ELayout, class A, class B, class Ds, class E, class AOp,
          class BOp, class CDEOp, class Compute = A>
struct DeviceGroupedGemmSplitK
    : DeviceGroupedGemm<ALayout, BLayout, DsLayout, ELayout, A, B, Ds, E, AOp, BOp, CDEOp, Compute> {
    virtual void SetKBatchSize(BaseArgument* argument, index_t kbatch) const = 0;
    virtual void SetKBatch(BaseArgument* argument, index_t kbatch) const { SetKBatchSize(argument, kbatch); }
};

/// These two take their groups from a table of GroupedGemmKernelArgument, and ignore the vectors of pointers.
template <class... Parameters>
struct DeviceGroupedGemmFixedNK : DeviceGroupedGemmSplitK<Parameters...> {};
template <class... Parameters>
struct DeviceGroupedGemmTileLoop : DeviceGroupedGemm<Parameters...> {};

template <class... Parameters>
using DeviceGemmSplitKPtr = std::unique_ptr<DeviceGemmSplitK<Parameters...>>;
template <class... Parameters>
using DeviceGemmStreamKPtr = std::unique_ptr<DeviceGemmStreamK<Parameters...>>;
template <class... Parameters>
using DeviceBatchedGemmPtr = std::unique_ptr<DeviceBatchedGemm<Parameters...>>;

}  // namespace ck::tensor_operation::device
