// Layer, group and batch norm. What is saved is the mean, and the inverse of the root of the biased variance plus
// epsilon.
#pragma once

#include <array>

#include "ck/tensor_operation/gpu/device/device_base.hpp"
#include "ck/utility/tuple.hpp"

namespace ck::tensor_operation::device {

/// The strides of the statistics are for the kept axes. Either of their pointers may be null.
template <class X, class Gamma, class Beta, class Y, class Statistic, class YOp, index_t Rank, index_t NumReduceDim>
struct DeviceNormalizationFwd : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::vector<index_t> lengths, std::vector<index_t> xStrides, std::vector<index_t> gammaStrides,
        std::vector<index_t> betaStrides, std::vector<index_t> yStrides, std::vector<index_t> meanStrides,
        std::vector<index_t> invStdStrides, std::vector<index_t> reduceDims, double epsilon, const void* x,
        const void* gamma, const void* beta, void* y, void* mean, void* invStd, YOp) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class X, class Gamma, class Beta, class Y, class Statistic, class YOp, index_t Rank, index_t NumReduceDim>
using DeviceNormalizationFwdPtr =
    std::unique_ptr<DeviceNormalizationFwd<X, Gamma, Beta, Y, Statistic, YOp, Rank, NumReduceDim>>;

template <class DY, class X, class Gamma, class Statistic, class DX, index_t Rank, index_t NumReduceDim>
struct DeviceNormalizationBwdData : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::vector<index_t> lengths, std::vector<index_t> dyStrides, std::vector<index_t> xStrides,
        std::vector<index_t> gammaStrides, std::vector<index_t> meanStrides, std::vector<index_t> invStdStrides,
        std::vector<index_t> dxStrides, std::vector<index_t> reduceDims, const void* dy, const void* x,
        const void* gamma, const void* mean, const void* invStd, void* dx) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class DY, class X, class Gamma, class Statistic, class DX, index_t Rank, index_t NumReduceDim>
using DeviceNormalizationBwdDataPtr =
    std::unique_ptr<DeviceNormalizationBwdData<DY, X, Gamma, Statistic, DX, Rank, NumReduceDim>>;

/// Here reduceDims are the axes that the gradients are summed over.
template <class DY, class X, class Statistic, class DGamma, class DBeta, index_t Rank, index_t NumReduceDim>
struct DeviceNormalizationBwdGammaBeta : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::vector<index_t> lengths, std::vector<index_t> dyStrides, std::vector<index_t> xStrides,
        std::vector<index_t> meanStrides, std::vector<index_t> invStdStrides, std::vector<index_t> outLengths,
        std::vector<index_t> dgammaStrides, std::vector<index_t> dbetaStrides, std::vector<index_t> reduceDims,
        const void* dy, const void* x, const void* mean, const void* invStd, void* dgamma, void* dbeta) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class DY, class X, class Statistic, class DGamma, class DBeta, index_t Rank, index_t NumReduceDim>
using DeviceNormalizationBwdGammaBetaPtr =
    std::unique_ptr<DeviceNormalizationBwdGammaBeta<DY, X, Statistic, DGamma, DBeta, Rank, NumReduceDim>>;

template <class Ins, class Gamma, class Beta, class Acc, class Y, class XOp, class YOp, index_t Rank,
          index_t NumReduceDim>
struct DeviceElementwiseNormalization : BaseOperator {
    static constexpr int NumInput = Ins::Size();

    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::vector<index_t> lengths, std::array<std::vector<index_t>, NumInput> inStrides,
        std::vector<index_t> gammaStrides, std::vector<index_t> betaStrides, std::vector<index_t> yStrides,
        std::vector<index_t> reduceDims, double epsilon, std::array<const void*, NumInput> inputs, const void* gamma,
        const void* beta, void* y, XOp, YOp) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class Ins, class Gamma, class Beta, class Acc, class Y, class XOp, class YOp, index_t Rank,
          index_t NumReduceDim>
using DeviceElementwiseNormalizationPtr =
    std::unique_ptr<DeviceElementwiseNormalization<Ins, Gamma, Beta, Acc, Y, XOp, YOp, Rank, NumReduceDim>>;

/// A pair of statistics is written only if neither of its pointers is null. The running variance is biased.
template <class X, class Y, class Acc, class Scale, class Bias, class Statistic, class YOp, index_t Rank,
          index_t NumReduceDim>
struct DeviceBatchNormFwd : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::array<index_t, Rank> lengths, std::array<index_t, Rank> xStrides, std::array<index_t, Rank> yStrides,
        std::array<int, NumReduceDim> reduceDims, std::array<index_t, Rank - NumReduceDim> smallLengths,
        std::array<index_t, Rank - NumReduceDim> scaleStrides, std::array<index_t, Rank - NumReduceDim> biasStrides,
        std::array<index_t, Rank - NumReduceDim> statisticStrides, const void* x, const void* scale, const void* bias,
        double epsilon, YOp, void* y, void* mean, void* invStd, double factor, void* runningMean,
        void* runningVariance) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class X, class Y, class Acc, class Scale, class Bias, class Statistic, class YOp, index_t Rank,
          index_t NumReduceDim>
using DeviceBatchNormFwdPtr =
    std::unique_ptr<DeviceBatchNormFwd<X, Y, Acc, Scale, Bias, Statistic, YOp, Rank, NumReduceDim>>;

/// If either statistic is null, both are worked out from x.
template <class X, class DX, class DY, class Acc, class Scale, class DScaleDBias, class Statistic, class DYOp,
          index_t Rank, index_t NumReduceDim>
struct DeviceBatchNormBwd : BaseOperator {
    virtual std::unique_ptr<BaseArgument> MakeArgumentPointer(
        std::array<index_t, Rank> lengths, std::array<index_t, Rank> xStrides, std::array<index_t, Rank> dyStrides,
        std::array<index_t, Rank> dxStrides, std::array<int, NumReduceDim> reduceDims,
        std::array<index_t, Rank - NumReduceDim> smallLengths, std::array<index_t, Rank - NumReduceDim> scaleStrides,
        std::array<index_t, Rank - NumReduceDim> gradientStrides,
        std::array<index_t, Rank - NumReduceDim> statisticStrides, const void* x, const void* dy, const void* scale,
        const void* mean, const void* invStd, double epsilon, DYOp, void* dx, void* dscale, void* dbias) = 0;
    virtual std::unique_ptr<BaseInvoker> MakeInvokerPointer() = 0;
};

template <class X, class DX, class DY, class Acc, class Scale, class DScaleDBias, class Statistic, class DYOp,
          index_t Rank, index_t NumReduceDim>
using DeviceBatchNormBwdPtr =
    std::unique_ptr<DeviceBatchNormBwd<X, DX, DY, Acc, Scale, DScaleDBias, Statistic, DYOp, Rank, NumReduceDim>>;

}  // namespace ck::tensor_operation::device
