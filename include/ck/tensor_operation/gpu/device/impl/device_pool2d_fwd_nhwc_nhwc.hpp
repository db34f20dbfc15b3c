// A 2-D pooling instance that a program compiles in its own file.
//
// That file must be C++20, in the language of the library's back end (C++ with OpenMP, CUDA or HIP), and compiled for
// the library's GPU_TARGETS. examples/pool_instance.cpp shows the whole of it.
#pragma once

#include "ck/library/tensor_operation_instance/gpu/pool3d_fwd.hpp"

#if CK_BACKEND_CPU
#include "ck/kernel/pool/cpu/instance.hpp"
#else
#include "ck/kernel/pool/direct/instance.hpp"
#endif

namespace ck::detail {

template <class Pool, int Threads, int Slices, int Turns, int InFlight, int Vector>
struct OwnPoolSpec : Pool {
    static constexpr InstanceLabel label{"own_pool", "own_pool", "", CK_TARGET_NAMES};
#if CK_BACKEND_CPU
    static constexpr cpu::IsaConfig config{cpu::Isa::portable};
    template <class Spec>
    using Family = cpu::PoolInstance<Spec>;
#else
    static constexpr direct::PoolConfig config{
        .vector = Vector, .slices = Slices, .threads = Threads, .turns = Turns, .in_flight = InFlight};
    template <class Spec>
    using Family = direct::PoolInstance<Spec>;
#endif
};

template <class In, class Out, class Index, ReduceTensorOp Op, bool HasIndices>
using Pool2dAdapter = Adapter<typed::DevicePoolFwd<4, 2, In, Out, Index, tensor_layout::convolution::NHWC,
                                                   tensor_layout::convolution::NHWC, Op, HasIndices>>;

}  // namespace ck::detail

namespace ck::tensor_operation::device {

/// Pooling as the reduction of a matrix with a row for each output and a column for each tap. A block's threads form
/// MThreadClusterSize x KThreadClusterSize. Each takes MThreadSliceSize rows, and loads KThreadSliceSize taps at once.
/// It computes in f32 whatever ComputeDataType says. On the CPU the sizes only decide what it accepts.
template <class InDataType, class OutDataType, class IndexDataType, class ComputeDataType, ReduceTensorOp ReduceOpId,
          bool OutputIndex, index_t BlockSize, index_t MThreadClusterSize, index_t KThreadClusterSize,
          index_t MThreadSliceSize, index_t KThreadSliceSize, index_t InSrcOutDstVectorSize>
class DevicePool2dFwd_NHWC_NHWC
    : public detail::Pool2dAdapter<InDataType, OutDataType, IndexDataType, ReduceOpId, OutputIndex> {
    using Base = detail::Pool2dAdapter<InDataType, OutDataType, IndexDataType, ReduceOpId, OutputIndex>;
    static_assert(Base::is_known, "ReduceOpId must be MAX, or AVG without OutputIndex; IndexDataType must be int32_t");
    static_assert(sizeof(ComputeDataType) <= sizeof(float), "ComputeDataType must be no wider than float");
    static_assert(BlockSize == MThreadClusterSize * KThreadClusterSize,
                  "BlockSize must be the product of the cluster sizes");
    static_assert(MThreadSliceSize % InSrcOutDstVectorSize == 0, "InSrcOutDstVectorSize must divide MThreadSliceSize");

    using Spec = detail::OwnPoolSpec<
        detail::PoolSpec<data_type_of_v<InDataType>, Base::mode, Direction::forward, data_type_of_v<OutDataType>>,
        BlockSize, KThreadClusterSize, MThreadSliceSize / InSrcOutDstVectorSize, KThreadSliceSize,
        InSrcOutDstVectorSize>;

public:
    DevicePool2dFwd_NHWC_NHWC() : Base(Instance(Spec::template Family<Spec>::record)) {}

    std::string GetRefusalReason(const BaseArgument* argument) const override {
        const auto* typed = dynamic_cast<const detail::TypedArgument*>(argument);
        if (typed == nullptr || !typed->problem) return Base::GetRefusalReason(argument);
        const PoolShape& shape = pool_shape(*typed->problem);
        if (shape.x.strides[1] != 1 || shape.y.strides[1] != 1) return "the stride of C must be 1";
        if (shape.c % InSrcOutDstVectorSize == 0) return Base::GetRefusalReason(argument);
        return detail::text("C is ", shape.c, " but must be a multiple of ", InSrcOutDstVectorSize);
    }
    bool IsSupportedArgument(const BaseArgument* argument) override { return GetRefusalReason(argument).empty(); }

    std::string GetTypeString() const override {
        return detail::text("DevicePool2dFwd_NHWC_NHWC<", BlockSize, ",M_C", MThreadClusterSize, "_S", MThreadSliceSize,
                            ",K_C", KThreadClusterSize, "_S", KThreadSliceSize, ",InSrcOutDstVectorSize_",
                            InSrcOutDstVectorSize, ">");
    }
    std::string GetTypeIdName() const override { return typeid(*this).name(); }
};

}  // namespace ck::tensor_operation::device
