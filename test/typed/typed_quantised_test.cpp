// The int8 epilogues and the chain that scales an fp8 convolution, used as Composable Kernel's clients use them. It is
// C++17.
#include <gtest/gtest.h>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_convolution_forward_convscale.hpp"
#include "ck/library/tensor_operation_instance/gpu/permute_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/quantization/gemm_quantization.hpp"
#include "ck/library/tensor_operation_instance/gpu/quantization/grouped_convolution_bias_forward_perchannel_quantization.hpp"
#include "ck/library/tensor_operation_instance/gpu/quantization/grouped_convolution_bias_forward_perlayer_quantization.hpp"
#include "ck/library/tensor_operation_instance/gpu/quantization/grouped_convolution_forward_perchannel_quantization.hpp"
#include "ck/library/tensor_operation_instance/gpu/quantization/grouped_convolution_forward_perlayer_quantization.hpp"
#include "ck/library/tensor_operation_instance/gpu/reduce/reduce.hpp"
#include "ck/tensor_operation/gpu/device/reduction_operator_mapping.hpp"
#include "ck/tensor_operation/gpu/element/combined_element_wise_operation.hpp"
#include "support/device_test.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

/// The convolutions run along a line of pixels, channels last, with three taps and a pad of one.
class TypedQuantised : public DeviceTest {
protected:
    static constexpr index_t groups = 2, images = 2, pixels = 9, channels = 16, filters = 16, taps = 3;
    static constexpr index_t columns = groups * filters, outputs = images * pixels * columns;
    static constexpr index_t inputs = images * pixels * groups * channels, weights = columns * taps * channels;

    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    /// make(op, result) gives the argument. Every entry that supports it must give `expected`.
    template <class Op, class T, class Make>
    static void expect_all(const std::vector<T>& expected, Make make) {
        int ran = 0;
        for (const auto& op : DeviceOperationInstanceFactory<Op>::GetInstances()) {
            const DeviceBuffer result = upload(std::vector<T>(expected.size(), 99));
            const auto argument = make(*op, result.data());
            if (!op->IsSupportedArgument(argument.get())) continue;
            op->MakeInvokerPointer()->Run(argument.get());
            EXPECT_EQ(download<T>(result), expected) << op->GetTypeIdName();
            ++ran;
        }
        EXPECT_GT(ran, 1);
    }

    template <class T>
    static std::vector<int> sums_of(const std::vector<T>& x, const std::vector<T>& w) {
        std::vector<int> sums(outputs);
        for (index_t i = 0; i < outputs; ++i) {
            const index_t row = i / columns, column = i % columns;
            for (index_t tap = 0; tap < taps; ++tap) {
                if (const index_t pixel = row % pixels + tap - 1; pixel < 0 || pixel >= pixels) continue;
                sums[i] += static_cast<int>(
                    dot(x, (row + tap - 1) * groups + column / filters, w, column * taps + tap, channels));
            }
        }
        return sums;
    }

    static std::int8_t truncated(float value) { return static_cast<std::int8_t>(std::clamp(value, -128.F, 127.F)); }
    static float positive(int value) { return static_cast<float>(std::max(value, 0)); }

    template <class>
    using ForEachChannel = G_K;
    template <class Functor, class... Ds>
    using Int8Conv = DeviceGroupedConvFwdMultipleABD<2, NHWGC, GKYXC, Tuple<ForEachChannel<Ds>...>, NHWGK, I8, I8,
                                                     Tuple<Ds...>, I8, P, P, Functor>;

    /// formula(sum, ds...) is the result before its limits. Each D has a value for each column.
    template <class Functor, class Formula, class... Ds>
    static void expect_conv(const Functor& functor, Formula formula, const std::vector<Ds>&... ds) {
        const auto x = small_integers<I8>(inputs, 1), w = small_integers<I8>(weights, 2);
        const std::vector<int> sums = sums_of(x, w);
        std::vector<I8> expected(outputs), on_host(outputs);
        for (index_t i = 0; i < outputs; ++i) {
            expected[i] = truncated(formula(sums[i], ds[i % columns]...));
            functor(on_host[i], sums[i], ds[i % columns]...);
        }
        EXPECT_EQ(on_host, expected);

        using Axes = std::array<index_t, 5>;
        constexpr std::size_t count = sizeof...(Ds);
        const Axes lengths{groups, images, filters, 1, pixels};
        const std::array<DeviceBuffer, count> buffers{upload(ds)...};
        std::array<const void*, count> pointers{};
        std::array<Axes, count> ds_lengths{}, ds_strides{};
        for (std::size_t i = 0; i != count; ++i) {
            pointers[i] = buffers[i].data();
            ds_lengths[i] = lengths;
            ds_strides[i] = {filters, 0, 1, 0, 0};
        }
        const DeviceBuffer in = upload(x), wei = upload(w);
        constexpr index_t pixel = groups * channels, filter = taps * channels;
        expect_all<Int8Conv<Functor, Ds...>>(expected, [&](auto& op, void* out) {
            return op.MakeArgumentPointer(
                in.data(), wei.data(), pointers, out, Axes{groups, images, channels, 1, pixels},
                {channels, pixels * pixel, 1, pixels * pixel, pixel}, {groups, filters, channels, 1, taps},
                {filters * filter, filter, 1, filter, channels}, ds_lengths, ds_strides, lengths,
                {filters, pixels * columns, 1, pixels * columns, columns}, {1, 1}, {1, 1}, {0, 1}, {0, 1}, {}, {},
                functor);
        });
    }

    /// They rise in equal steps from `first`.
    template <class T>
    static std::vector<T> for_columns(T first, T step) {
        std::vector<T> values(columns);
        for (index_t i = 0; i < columns; ++i) values[i] = first + step * static_cast<T>(i);
        return values;
    }

    template <class ALayout, class BLayout>
    static void expect_gemm() {
        constexpr index_t side = 32;
        const auto a = small_integers<I8>(side * side, 3), b = small_integers<I8>(side * side, 4);
        std::vector<I8> expected(a.size());
        for (index_t i = 0; i < side * side; ++i) {
            const index_t row = i / side, column = i % side;
            int sum = 0;
            for (index_t k = 0; k < side; ++k) {
                sum += a[std::is_same_v<ALayout, Row> ? row * side + k : k * side + row] *
                       b[std::is_same_v<BLayout, Row> ? k * side + column : column * side + k];
            }
            expected[i] = truncated(7.3F * static_cast<float>(sum));
        }
        const DeviceBuffer left = upload(a), right = upload(b);
        using Op =
            DeviceGemmMultipleD<ALayout, BLayout, Tuple<>, Row, I8, I8, Tuple<>, I8, P, P, Activation_Mul_Clamp<P>>;
        expect_all<Op>(expected, [&](Op& op, void* out) {
            return op.MakeArgumentPointer(left.data(), right.data(), {}, out, side, side, side, side, side, {}, side,
                                          {}, {}, {7.3F, P{}});
        });
    }

    using Axes3d = std::array<index_t, 6>;
    static constexpr Axes3d lengths_3d{groups, images, filters, 1, 1, pixels},
        strides_3d{filters, pixels* columns, 1, pixels* columns, pixels* columns, columns};

    /// The scales are -0.5 and 0.25, so every value is exact.
    template <class Functor>
    static void expect_chain(float floor) {
        const auto x = small_integers<F8>(inputs, 5), w = small_integers<F8>(weights, 6);
        const Functor functor{Scale{-0.5F}, Scale{0.25F}, {}};
        std::vector<float> scaled;
        for (const int sum : sums_of(x, w)) {
            float on_host = 0;
            functor(on_host, static_cast<float>(sum));
            EXPECT_EQ(on_host, scaled.emplace_back(std::max(static_cast<float>(sum) / -8, floor)));
        }
        const DeviceBuffer in = upload(x), wei = upload(w);
        constexpr index_t pixel = groups * channels, line = pixels * pixel, filter = taps * channels;
        expect_all<Forward<F8, F8, F32, Functor, Tuple<>, Tuple<>, F8, F8>>(scaled, [&](auto& op, void* out) {
            return op.MakeArgumentPointer(
                in.data(), wei.data(), {}, out, Axes3d{groups, images, channels, 1, 1, pixels},
                {channels, line, 1, line, line, pixel}, {groups, filters, channels, 1, 1, taps},
                {filters * filter, filter, 1, filter, filter, channels}, {}, {}, lengths_3d, strides_3d, {1, 1, 1},
                {1, 1, 1}, {0, 0, 1}, {0, 0, 1}, {}, {}, functor);
        });
        expect_narrowed(scaled);
        expect_largest(scaled);
    }

    static void expect_narrowed(const std::vector<float>& values) {
        std::vector<std::uint8_t> expected(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) expected[i] = type_convert<F8>(3 * values[i]).bits;
        const DeviceBuffer in = upload(values);
        expect_all<DeviceElementwise<Tuple<F32>, Tuple<F8>, Scale, 6>>(expected, [&](auto& op, void* out) {
            return op.MakeArgumentPointer(lengths_3d, {strides_3d}, {strides_3d}, {in.data()}, {out}, Scale{3});
        });
    }

    /// First for each pixel, and then of all.
    static void expect_largest(const std::vector<float>& values) {
        std::vector<float> largest(pixels);
        for (index_t i = 0; i < outputs; ++i) {
            float& own = largest[i / columns % pixels];
            own = std::max(own, std::fabs(values[i]));
        }
        using Fold = reduce_binary_operator<ReduceTensorOp::AMAX>::opType;
        using Functors = reduce_unary_operator<ReduceTensorOp::AMAX, true, true>;
        const DeviceBuffer all = upload(values), partial = upload(largest);
        using First = DeviceReduce<F32, F32, F32, 6, 3, Fold, Functors::InElementwiseOperation, P, true, false>;
        expect_all<First>(largest, [&](First& op, void* out) {
            return op.MakeArgumentPointer(lengths_3d, strides_3d, {1, 1, pixels}, {pixels, pixels, 1}, {0, 1, 2}, 1, 0,
                                          all.data(), nullptr, out, nullptr, {}, {});
        });
        using Second = DeviceReduce<F32, F32, F32, 3, 3, Fold, P, Functors::AccElementwiseOperation, true, false>;
        expect_all<Second>(std::vector{*std::max_element(largest.begin(), largest.end())}, [&](Second& op, void* out) {
            return op.MakeArgumentPointer({1, 1, pixels}, {pixels, pixels, 1}, {1}, {1}, {0, 1, 2}, 1, 0,
                                          partial.data(), nullptr, out, nullptr, {}, {});
        });
    }
};

// The sums reach about 40, so these scales pass both limits. A negative one shows that the ReLU comes first.
TEST_F(TypedQuantised, AScaleForTheLayerComesAfterTheActivation) {
    const auto bias = for_columns(-16, 1);
    expect_conv(Activation_Mul_Clamp<P>(7.3F, {}), [](int c) { return 7.3F * static_cast<float>(c); });
    expect_conv(Activation_Mul_Clamp<Relu>(-7.3F, {}), [](int c) { return -7.3F * positive(c); });
    expect_conv(
        Add_Activation_Mul_Clamp<P>(7.3F, {}), [](int c, int b) { return 7.3F * static_cast<float>(c + b); }, bias);
    expect_conv(Add_Activation_Mul_Clamp<Relu>(7.3F, {}), [](int c, int b) { return 7.3F * positive(c + b); }, bias);
}

TEST_F(TypedQuantised, AScaleForEachChannelComesAfterTheActivation) {
    const auto bias = for_columns(-16, 1);
    const auto scales = for_columns(-9.1F, 0.6F);
    expect_conv(Activation_Mul2_Clamp<P>(P{}), [](int c, float s) { return s * static_cast<float>(c); }, scales);
    expect_conv(Activation_Mul2_Clamp<Relu>(Relu{}), [](int c, float s) { return s * positive(c); }, scales);
    expect_conv(
        Add_Activation_Mul2_Clamp<P>(P{}), [](int c, int b, float s) { return s * static_cast<float>(c + b); }, bias,
        scales);
    expect_conv(
        Add_Activation_Mul2_Clamp<Relu>(Relu{}), [](int c, int b, float s) { return s * positive(c + b); }, bias,
        scales);
}

// Each tanh is of a multiple of 1/16. No result is then so near a whole number that a device's last bits could matter.
TEST_F(TypedQuantised, ATanhLiesBetweenTwoScales) {
    const auto bias = for_columns(-16, 1);
    for (const float z : {140.5F, 0.F}) {
        const auto formula = [z](int c, int b, float s = 0.0625F) {
            return z * std::tanh(s * static_cast<float>(c + b));
        };
        expect_conv(Add_Mul_Activation_Mul_Clamp<TanH>(z, 0.0625F, {}), formula, bias);
        expect_conv(Add_Mul2_Activation_Mul_Clamp<TanH>(z, {}), formula, bias, for_columns(-1.F, 0.0625F));
    }
}

// A float has no room for the last bit of the first biases, and the scale makes that bit count. The second ones wrap.
TEST_F(TypedQuantised, TheBiasIsAddedAsAnInteger) {
    constexpr int large = 1 << 24;
    const float scale = std::nextafter(64.F / large, 0.F);
    expect_conv(
        Add_Activation_Mul_Clamp<P>(scale, {}), [=](int c, int b) { return scale * static_cast<float>(c + b); },
        for_columns(large + 1, 2));
    const auto wrapped = [](int c, int) { return c > 0 ? -128.F : 127.F; };
    expect_conv(Add_Activation_Mul_Clamp<P>(1, {}), wrapped, for_columns(INT32_MAX, 0));
}

TEST_F(TypedQuantised, AScaleThatIsNotANumberGivesZero) {
    expect_conv(Activation_Mul_Clamp<P>(NAN, {}), [](int) { return 0.F; });
}

TEST_F(TypedQuantised, AGemmTakesEveryLayout) {
    expect_gemm<Row, Row>();
    expect_gemm<Row, Col>();
    expect_gemm<Col, Row>();
    expect_gemm<Col, Col>();
}

TEST_F(TypedQuantised, AFunctorThatNoKernelComputesHasNoInstances) {
    using OtherActivation = Int8Conv<Activation_Mul_Clamp<Sigmoid>>;
    using OtherDs = Int8Conv<Add_Activation_Mul_Clamp<P>, F32>;
    using OtherChain = Forward<F8, F8, F32, UnaryCombinedOp<Scale, Relu, Scale>>;
    EXPECT_TRUE(DeviceOperationInstanceFactory<OtherActivation>::GetInstances().empty());
    EXPECT_TRUE(DeviceOperationInstanceFactory<OtherDs>::GetInstances().empty());
    EXPECT_TRUE(DeviceOperationInstanceFactory<OtherChain>::GetInstances().empty());
}

TEST_F(TypedQuantised, AnFp8ConvolutionIsScaledNarrowedAndMeasured) {
    expect_chain<ScaleScalePass>(-INFINITY);
    expect_chain<ScaleScaleRelu>(0);
}

}  // namespace
}  // namespace ck::test
