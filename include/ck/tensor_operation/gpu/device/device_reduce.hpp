// out = alpha * AccOp(the fold of InOp(x)) + beta * out, softmax, and the functors that go with each ReduceTensorOp.
#pragma once

#include <array>
#include <tuple>

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/tensor_operation/gpu/element/element_wise_operation.hpp"
#include "ck/utility/reduction_enums.hpp"
#include "ck/utility/reduction_operator.hpp"

namespace ck {

template <ReduceTensorOp Op>
struct reduce_binary_operator {
    using opType = std::conditional_t<
        Op == ReduceTensorOp::MUL, reduce::Mul,
        std::conditional_t<
            Op == ReduceTensorOp::MIN, reduce::Min,
            std::conditional_t<Op == ReduceTensorOp::MAX, reduce::Max,
                               std::conditional_t<Op == ReduceTensorOp::AMAX, reduce::AMax, reduce::Add>>>>;
    static constexpr bool indexable =
        Op == ReduceTensorOp::MIN || Op == ReduceTensorOp::MAX || Op == ReduceTensorOp::AMAX;
};

template <ReduceTensorOp Op, bool IsFirstReduce, bool IsLastReduce>
struct reduce_unary_operator {
    using InElementwiseOperation =
        std::conditional_t<IsFirstReduce && (Op == ReduceTensorOp::AMAX || Op == ReduceTensorOp::NORM1),
                           tensor_operation::element_wise::UnaryAbs,
                           std::conditional_t<IsFirstReduce && Op == ReduceTensorOp::NORM2,
                                              tensor_operation::element_wise::UnarySquare, epilogue::PassThrough>>;
    using AccElementwiseOperation =
        std::conditional_t<IsLastReduce && Op == ReduceTensorOp::AVG, tensor_operation::element_wise::UnaryDivide,
                           std::conditional_t<IsLastReduce && Op == ReduceTensorOp::NORM2,
                                              tensor_operation::element_wise::UnarySqrt, epilogue::PassThrough>>;

    static std::tuple<InElementwiseOperation, AccElementwiseOperation> GetElementwiseOperator(
        [[maybe_unused]] std::int32_t reduceLength) {
        if constexpr (IsLastReduce && Op == ReduceTensorOp::AVG) {
            return {InElementwiseOperation{}, AccElementwiseOperation(reduceLength)};
        } else {
            return {};
        }
    }
};

namespace tensor_operation::device {

template <class InDataType, class AccDataType, class OutDataType, index_t Rank, index_t NumReduceDim,
          class ReduceOperation, class InElementwiseOperation, class AccElementwiseOperation, bool PropagateNan,
          bool OutputIndex>
struct DeviceReduce : BaseOperator {
    static constexpr index_t NumOutDim = Rank > NumReduceDim ? Rank - NumReduceDim : 1;

    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::array<index_t, Rank> inLengths, std::array<index_t, Rank> inStrides,
        std::array<index_t, NumOutDim> outLengths, std::array<index_t, NumOutDim> outStrides,
        std::array<int, NumReduceDim> reduceDims, double alpha, double beta, const void* in, const void* inIndices,
        void* out, void* outIndices, InElementwiseOperation, AccElementwiseOperation) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class In, class Acc, class Out, index_t Rank, index_t NumReduceDim, class Operation, class InOp, class AccOp,
          bool PropagateNan, bool OutputIndex>
using DeviceReducePtr =
    std::unique_ptr<DeviceReduce<In, Acc, Out, Rank, NumReduceDim, Operation, InOp, AccOp, PropagateNan, OutputIndex>>;

/// The output has the strides of the input.
template <class InDataType, class AccDataType, class OutDataType, class InElementwiseOp, class AccElementwiseOp,
          index_t Rank, index_t NumReduceDim>
struct DeviceSoftmax : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(std::vector<index_t> lengths,
                                                              std::vector<index_t> strides, std::vector<int> reduceDims,
                                                              double alpha, double beta, const void* in, void* out,
                                                              InElementwiseOp, AccElementwiseOp) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class In, class Acc, class Out, class InOp, class AccOp, index_t Rank, index_t NumReduceDim>
using DeviceSoftmaxPtr = std::unique_ptr<DeviceSoftmax<In, Acc, Out, InOp, AccOp, Rank, NumReduceDim>>;

}  // namespace tensor_operation::device
}  // namespace ck
