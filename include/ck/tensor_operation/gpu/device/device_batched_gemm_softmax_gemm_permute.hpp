// Attention: C = softmax(mask(C0DEElementwiseOperation(A * B0', biases...))) * B1'.
#pragma once

#include <array>
#include <vector>

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::tensor_operation::device {

enum class MaskingSpecialization {
    MaskDisabled,
    MaskOutUpperTriangle,  // from the top left
};

/// The axes are G and then M, K for A; N, K for B0; O, N for B1; M, O for C; and M, N for a bias.
template <index_t NumDimG, index_t NumDimM, index_t NumDimN, index_t NumDimK, index_t NumDimO, class ADataType,
          class B0DataType, class B1DataType, class CDataType, class Acc0BiasDataType, class Acc1BiasDataType,
          class AElementwiseOperation, class B0ElementwiseOperation, class C0DEElementwiseOperation,
          class B1ElementwiseOperation, class C1DEElementwiseOperation, MaskingSpecialization MaskingSpec>
struct DeviceBatchedGemmSoftmaxGemmPermute : BaseOperator {
    static constexpr index_t NumAcc0Bias = Acc0BiasDataType::Size();
    static constexpr index_t NumAcc1Bias = Acc1BiasDataType::Size();

    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        const void* a, const void* b0, const void* b1, void* c, std::array<void*, NumAcc0Bias> acc0Biases,
        std::array<void*, NumAcc1Bias> acc1Biases, const std::vector<index_t>& aLengths,
        const std::vector<index_t>& aStrides, const std::vector<index_t>& b0Lengths,
        const std::vector<index_t>& b0Strides, const std::vector<index_t>& b1Lengths,
        const std::vector<index_t>& b1Strides, const std::vector<index_t>& cLengths,
        const std::vector<index_t>& cStrides, std::array<std::vector<index_t>, NumAcc0Bias> acc0BiasLengths,
        std::array<std::vector<index_t>, NumAcc0Bias> acc0BiasStrides,
        std::array<std::vector<index_t>, NumAcc1Bias> acc1BiasLengths,
        std::array<std::vector<index_t>, NumAcc1Bias> acc1BiasStrides, AElementwiseOperation, B0ElementwiseOperation,
        C0DEElementwiseOperation, B1ElementwiseOperation, C1DEElementwiseOperation) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

}  // namespace ck::tensor_operation::device
