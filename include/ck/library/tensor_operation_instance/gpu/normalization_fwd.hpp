// The typed norms as views of the one norm problem.
#pragma once

#include "ck/instances/detail/typed_norm.hpp"
#include "ck/library/tensor_operation_instance/device_operation_instance_factory.hpp"
#include "ck/tensor_operation/gpu/device/device_elementwise.hpp"
#include "ck/tensor_operation/gpu/device/device_normalization_fwd.hpp"

namespace ck::detail {

namespace typed = tensor_operation::device;

using IndexList = std::vector<index_t>;

template <class Functor>
std::optional<Signature> ending_in(std::optional<Signature> signature) {
    constexpr bool is_swish = std::is_same_v<Functor, tensor_operation::element_wise::Swish>;
    if (signature && is_swish && signature->op == Operator::norm_fwd) signature->epilogue = "silu";
    return std::is_same_v<Functor, epilogue::PassThrough> || (signature && signature->epilogue == "silu")
               ? signature
               : std::nullopt;
}

template <class Functor>
Constants norm_constants(double epsilon, [[maybe_unused]] const Functor& functor, double factor = 0) {
    Constants constants;
    constants.epsilon = static_cast<float>(epsilon);
    constants.momentum = static_cast<float>(factor);
    if constexpr (std::is_same_v<Functor, tensor_operation::element_wise::Swish>) {
        // It is SiLU of beta x, over beta. A tiny beta gives the x / 2 that 0 does.
        constants.gain = functor.beta_ == 0 ? 0x1p-40F : functor.beta_;
        constants.alpha = 1.0 / constants.gain;
    }
    return constants;
}

template <class X, class Gamma, class Beta, class Y, class Statistic, class YOp, index_t Rank, index_t Reduced>
class Adapter<typed::DeviceNormalizationFwd<X, Gamma, Beta, Y, Statistic, YOp, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceNormalizationFwd<X, Gamma, Beta, Y, Statistic, YOp, Rank, Reduced>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return ending_in<YOp>(typed_norm_signature<X, Y, Gamma, Beta, Statistic>(Direction::forward));
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(IndexList lengths, IndexList x_strides, IndexList gamma_strides,
                                                      IndexList beta_strides, IndexList y_strides,
                                                      IndexList mean_strides, IndexList deviation_strides,
                                                      IndexList reduced, double epsilon, const void* x,
                                                      const void* gamma, const void* beta, void* y, void* mean,
                                                      void* deviation, YOp functor) override {
        return make_norm_argument(
            signature().value(), Rank,
            {sizes_of(lengths),
             sizes_of(reduced),
             {norm_tensor<X>("a", x, x_strides), norm_tensor<Y>("out", y, y_strides),
              norm_tensor<Gamma>("weight", gamma, gamma_strides), norm_tensor<Beta>("bias", beta, beta_strides),
              norm_tensor<Statistic>("mean", mean, mean_strides),
              norm_tensor<Statistic>("inverse_deviation", deviation, deviation_strides)},
             norm_constants(epsilon, functor)});
    }
};

template <class DY, class X, class Gamma, class Statistic, class DX, index_t Rank, index_t Reduced>
class Adapter<typed::DeviceNormalizationBwdData<DY, X, Gamma, Statistic, DX, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceNormalizationBwdData<DY, X, Gamma, Statistic, DX, Rank, Reduced>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return std::is_same_v<DY, DX> ? typed_norm_signature<X, DX, Gamma, Statistic>(Direction::backward)
                                      : std::nullopt;
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(IndexList lengths, IndexList dy_strides, IndexList x_strides,
                                                      IndexList gamma_strides, IndexList mean_strides,
                                                      IndexList deviation_strides, IndexList dx_strides,
                                                      IndexList reduced, const void* dy, const void* x,
                                                      const void* gamma, const void* mean, const void* deviation,
                                                      void* dx) override {
        return make_norm_argument(
            signature().value(), Rank,
            {sizes_of(lengths),
             sizes_of(reduced),
             {norm_tensor<X>("a", x, x_strides), norm_tensor<DY>("b", dy, dy_strides),
              norm_tensor<DX>("out", dx, dx_strides), norm_tensor<Gamma>("weight", gamma, gamma_strides),
              norm_tensor<Statistic>("mean", mean, mean_strides),
              norm_tensor<Statistic>("inverse_deviation", deviation, deviation_strides)}});
    }
};

template <class DY, class X, class Statistic, class DGamma, class DBeta, index_t Rank, index_t Reduced>
class Adapter<typed::DeviceNormalizationBwdGammaBeta<DY, X, Statistic, DGamma, DBeta, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceNormalizationBwdGammaBeta<DY, X, Statistic, DGamma, DBeta, Rank, Reduced>> {
public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_norm_signature<X, DY, Statistic, DGamma, DBeta>(Direction::backward);
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(IndexList lengths, IndexList dy_strides, IndexList x_strides,
                                                      IndexList mean_strides, IndexList deviation_strides, IndexList,
                                                      IndexList dgamma_strides, IndexList dbeta_strides,
                                                      IndexList summed, const void* dy, const void* x, const void* mean,
                                                      const void* deviation, void* dgamma, void* dbeta) override {
        TypedNorm norm{sizes_of(lengths),
                       sizes_of(summed),
                       {norm_tensor<X>("a", x, x_strides), norm_tensor<DY>("b", dy, dy_strides),
                        norm_tensor<Statistic>("mean", mean, mean_strides),
                        norm_tensor<Statistic>("inverse_deviation", deviation, deviation_strides),
                        norm_tensor<DGamma>("weight_gradient", dgamma, dgamma_strides),
                        norm_tensor<DBeta>("bias_gradient", dbeta, dbeta_strides)}};
        norm.sums_parameters = true;
        return make_norm_argument(signature().value(), Rank, norm);
    }
};

template <class Ins, class Gamma, class Beta, class Acc, class Y, class XOp, class YOp, index_t Rank, index_t Reduced>
class Adapter<typed::DeviceElementwiseNormalization<Ins, Gamma, Beta, Acc, Y, XOp, YOp, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceElementwiseNormalization<Ins, Gamma, Beta, Acc, Y, XOp, YOp, Rank, Reduced>> {
    using X = tuple_element_t<0, Ins>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (!std::is_same_v<Ins, Tuple<X, X>> || !std::is_same_v<XOp, epilogue::Add>) return std::nullopt;
        return ending_in<YOp>(typed_norm_signature<X, Y, Gamma, Beta>(Direction::forward));
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(IndexList lengths, std::array<IndexList, Ins::Size()> strides,
                                                      IndexList gamma_strides, IndexList beta_strides,
                                                      IndexList y_strides, IndexList reduced, double epsilon,
                                                      std::array<const void*, Ins::Size()> inputs, const void* gamma,
                                                      const void* beta, void* y, XOp, YOp functor) override {
        return make_norm_argument(
            signature().value(), Rank,
            {sizes_of(lengths),
             sizes_of(reduced),
             {norm_tensor<X>("a", inputs.front(), strides.front()),
              norm_tensor<X>("residual", inputs.back(), strides.back()), norm_tensor<Y>("out", y, y_strides),
              norm_tensor<Gamma>("weight", gamma, gamma_strides), norm_tensor<Beta>("bias", beta, beta_strides)},
             norm_constants(epsilon, functor)});
    }
};

template <class X, class Y, class Acc, class Scale, class Bias, class Statistic, class YOp, index_t Rank,
          index_t Reduced>
class Adapter<typed::DeviceBatchNormFwd<X, Y, Acc, Scale, Bias, Statistic, YOp, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceBatchNormFwd<X, Y, Acc, Scale, Bias, Statistic, YOp, Rank, Reduced>> {
    using Large = std::array<index_t, Rank>;
    using Small = std::array<index_t, Rank - Reduced>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return ending_in<YOp>(typed_norm_signature<X, Y, Scale, Bias, Statistic>(Direction::forward));
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(Large lengths, Large x_strides, Large y_strides,
                                                      std::array<int, Reduced> reduced, Small, Small scale_strides,
                                                      Small bias_strides, Small strides, const void* x,
                                                      const void* scale, const void* bias, double epsilon, YOp functor,
                                                      void* y, void* mean, void* deviation, double factor,
                                                      void* running_mean, void* running_variance) override {
        if (mean == nullptr || deviation == nullptr) mean = deviation = nullptr;
        if (running_mean == nullptr || running_variance == nullptr) running_mean = running_variance = nullptr;
        return make_norm_argument(
            signature().value(), Rank,
            {sizes_of(lengths),
             sizes_of(reduced),
             {norm_tensor<X>("a", x, x_strides), norm_tensor<Y>("out", y, y_strides),
              norm_tensor<Scale>("weight", scale, scale_strides), norm_tensor<Bias>("bias", bias, bias_strides),
              norm_tensor<Statistic>("mean", mean, strides),
              norm_tensor<Statistic>("inverse_deviation", deviation, strides),
              norm_tensor<Statistic>("running_mean", running_mean, strides),
              norm_tensor<Statistic>("running_variance", running_variance, strides)},
             norm_constants(epsilon, functor, factor)});
    }
};

template <class X, class DX, class DY, class Acc, class Scale, class Gradient, class Statistic, class DYOp,
          index_t Rank, index_t Reduced>
class Adapter<typed::DeviceBatchNormBwd<X, DX, DY, Acc, Scale, Gradient, Statistic, DYOp, Rank, Reduced>> final
    : public TypedOperator<typed::DeviceBatchNormBwd<X, DX, DY, Acc, Scale, Gradient, Statistic, DYOp, Rank, Reduced>> {
    using Large = std::array<index_t, Rank>;
    using Small = std::array<index_t, Rank - Reduced>;

public:
    using Adapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        if (!std::is_same_v<DY, DX>) return std::nullopt;
        return ending_in<DYOp>(typed_norm_signature<X, DX, Scale, Gradient, Statistic>(Direction::backward));
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(Large lengths, Large x_strides, Large dy_strides,
                                                      Large dx_strides, std::array<int, Reduced> reduced, Small,
                                                      Small scale_strides, Small gradient_strides, Small strides,
                                                      const void* x, const void* dy, const void* scale,
                                                      const void* mean, const void* deviation, double epsilon,
                                                      DYOp functor, void* dx, void* dscale, void* dbias) override {
        return make_norm_argument(
            signature().value(), Rank,
            {sizes_of(lengths),
             sizes_of(reduced),
             {norm_tensor<X>("a", x, x_strides), norm_tensor<DY>("b", dy, dy_strides),
              norm_tensor<DX>("out", dx, dx_strides), norm_tensor<Scale>("weight", scale, scale_strides),
              norm_tensor<Gradient>("weight_gradient", dscale, gradient_strides),
              norm_tensor<Gradient>("bias_gradient", dbias, gradient_strides),
              norm_tensor<Statistic>("mean", mean, strides),
              norm_tensor<Statistic>("inverse_deviation", deviation, strides)},
             norm_constants(epsilon, functor)});
    }
};

/// A norm by given statistics. The third input is the variance for NormalizeInInfer, and the mean of squares for
/// Normalize.
template <class X, class Statistic, class Scale, class Bias, class Y, class Functor, index_t Rank>
class GivenStatisticsAdapter
    : public TypedOperator<
          typed::DeviceElementwise<Tuple<X, Statistic, Statistic, Scale, Bias>, Tuple<Y>, Functor, Rank>> {
    using Large = std::array<index_t, Rank>;

public:
    using GivenStatisticsAdapter::TypedOperator::TypedOperator;

    static std::optional<Signature> signature() {
        return typed_norm_signature<X, Y, Statistic, Scale, Bias>(Direction::forward);
    }

    std::unique_ptr<BaseArgument> MakeArgumentPointer(Large lengths, std::array<Large, 5> strides,
                                                      std::array<Large, 1> y_strides, std::array<const void*, 5> inputs,
                                                      std::array<void*, 1> y, Functor functor) override {
        TypedNorm norm{
            sizes_of(lengths),
            {},
            {norm_tensor<X>("a", inputs[0], strides[0]), norm_tensor<Statistic>("running_mean", inputs[1], strides[1]),
             norm_tensor<Statistic>("running_variance", inputs[2], strides[2]),
             norm_tensor<Scale>("weight", inputs[3], strides[3]), norm_tensor<Bias>("bias", inputs[4], strides[4]),
             norm_tensor<Y>("out", y[0], y_strides[0])},
            norm_constants(functor.epsilon_, functor)};
        norm.uses_running = true;
        if (std::is_same_v<Functor, tensor_operation::element_wise::Normalize>)
            return make_mean_square_norm_argument(signature().value(), norm);
        return make_norm_argument(signature().value(), Rank, norm);
    }
};

template <class X, class Statistic, class Scale, class Bias, class Y, index_t Rank>
class Adapter<typed::DeviceElementwise<Tuple<X, Statistic, Statistic, Scale, Bias>, Tuple<Y>,
                                       tensor_operation::element_wise::NormalizeInInfer, Rank>>
    final : public GivenStatisticsAdapter<X, Statistic, Scale, Bias, Y,
                                          tensor_operation::element_wise::NormalizeInInfer, Rank> {
public:
    using Adapter::GivenStatisticsAdapter::GivenStatisticsAdapter;
};

template <class X, class Statistic, class Scale, class Bias, class Y, index_t Rank>
class Adapter<typed::DeviceElementwise<Tuple<X, Statistic, Statistic, Scale, Bias>, Tuple<Y>,
                                       tensor_operation::element_wise::Normalize, Rank>>
    final
    : public GivenStatisticsAdapter<X, Statistic, Scale, Bias, Y, tensor_operation::element_wise::Normalize, Rank> {
public:
    using Adapter::GivenStatisticsAdapter::GivenStatisticsAdapter;
};

}  // namespace ck::detail

namespace ck::tensor_operation::device::instance {

template <class X, class Mean, class MeanSquare, class Gamma, class Beta, class Y>
auto get_device_normalize_from_mean_meansquare_instances() {
    return ck::detail::make_operators<
        DeviceElementwise<Tuple<X, Mean, MeanSquare, Gamma, Beta>, Tuple<Y>, Normalize, 2>>();
}

}  // namespace ck::tensor_operation::device::instance
