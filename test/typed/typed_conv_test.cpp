// The typed convolution operators, used as Composable Kernel's clients use them. It is C++17.
#include <gtest/gtest.h>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/gpu/convolution_backward_data.hpp"
#include "ck/library/tensor_operation_instance/gpu/convolution_forward.hpp"
#include "support/device_test.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

using Floats = std::vector<float>;

/// One channel along one axis: x has 4 pixels, w 2 taps and y 3 pixels.
class TypedConv : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    using Axes = std::array<index_t, 4>;
    const Axes x{1, 1, 1, 4}, w{1, 1, 1, 2}, y{1, 1, 1, 3}, strides{0, 0, 1, 1};

    /// make(op, result) gives the argument. Every instance that supports it must turn `before` into `after`.
    template <class Op, class Make>
    static void expect_all(const Floats& before, const Floats& after, Make make) {
        int ran = 0;
        for (const auto& op : DeviceOperationInstanceFactory<Op>::GetInstances()) {
            const DeviceBuffer result = upload(before);
            const auto argument = make(*op, result.data());
            if (!op->IsSupportedArgument(argument.get())) continue;
            op->MakeInvokerPointer()->Run(argument.get());
            EXPECT_EQ(download<float>(result), after) << op->GetTypeIdName();
            ++ran;
        }
        EXPECT_GT(ran, 0);
    }
};

TEST_F(TypedConv, MergesTheTensorsOfEachOperand) {
    const DeviceBuffer x0 = upload(Floats{1, 2, 3, 4}), x1 = upload(Floats{1, 0, 0, 1}), w0 = upload(Floats{1, 0}),
                       w1 = upload(Floats{0, 10});
    std::array<const void*, 2> as{x0.data(), x1.data()}, bs{w0.data(), w1.data()};
    expect_all<Merging<float, 1>>({-1, -1, -1}, {49, 72, 108}, [&](auto& op, void* result) {
        return op.MakeArgumentPointer(as, bs, {}, result, x, strides, w, strides, {}, {}, y, strides, {1}, {1}, {0},
                                      {0}, ScaleAdd(2), ScaleAdd(3), {});
    });
}

TEST_F(TypedConv, TakesLongIndicesAndABiasOfOnePixel) {
    using Op = DeviceGroupedConvFwdMultipleD<1, GNWC, GKXC, Tuple<GNWK, G_K>, GNWK, float, float, Tuple<float, float>,
                                             float, P, P, ScaleAddScaleAddRelu>;
    using Long = std::array<long_index_t, 4>;
    const DeviceBuffer in = upload(Floats{1, 2, 3, 4}), taps = upload(Floats{1, 10}), bias = upload(Floats{-50});
    const Long step{0, 0, 1, 1}, out{1, 1, 1, 3};
    expect_all<Op>({1, 2, 3}, {0, 20, 45}, [&](Op& op, void* result) {
        return op.MakeArgumentPointer(in.data(), taps.data(), {result, bias.data()}, result, Long{1, 1, 1, 4}, step,
                                      Long{1, 1, 1, 2}, step, {out, Long{1, 1, 1, 1}}, {step, Long{1, 0, 1, 0}}, out,
                                      step, {1}, {1}, {0}, {0}, {}, {}, {2, 3});
    });
}

TEST_F(TypedConv, BackwardDataMayReadItsOwnResult) {
    using Op = DeviceGroupedConvBwdDataMultipleD<1, GNWK, GKXC, Tuple<GNWC>, GNWC, float, float, Tuple<float>, float, P,
                                                 P, Bilinear>;
    const DeviceBuffer dy = upload(Floats{1, 2, 3}), taps = upload(Floats{1, 10});
    expect_all<Op>({1, 1, 1, 2}, {1, 23, 45, 58}, [&](Op& op, void* result) {
        return op.MakeArgumentPointer(dy.data(), taps.data(), {result}, result, y, strides, w, strides, {x}, {strides},
                                      x, strides, {1}, {1}, {0}, {0}, {}, {}, {2, -1});
    });
}

TEST_F(TypedConv, TheOperatorsOfOneGroupArePackedAndChannelsLast) {
    using namespace tensor_layout::convolution;
    // Two channels in and one out.
    const DeviceBuffer in = upload(Floats{1, 2, 3, 4, 5, 6}), taps = upload(Floats{1, 10, 100, 1000}),
                       dy = upload(Floats{1, 2});
    using ToOutput = DeviceConvFwd<1, NWC, KXC, NWK, float, float, float, P, P, P>;
    expect_all<ToOutput>({-1, -1}, {4321, 6543}, [&](ToOutput& op, void* result) {
        return op.MakeArgumentPointer(in.data(), taps.data(), result, 1, 1, 2, {3}, {2}, {2}, {1}, {1}, {0}, {0}, {},
                                      {}, {});
    });
    using ToInput = DeviceConvBwdData<2, NHWC, KYXC, NHWK, float, float, float, P, P, P>;
    expect_all<ToInput>(Floats(6, -1), {1, 10, 102, 1020, 200, 2000}, [&](ToInput& op, void* result) {
        return op.MakeArgumentPointer(result, taps.data(), dy.data(), 1, 1, 2, {1, 3}, {1, 2}, {1, 2}, {1, 1}, {1, 1},
                                      {0, 0}, {0, 0}, {}, {}, {});
    });
    using ChannelsFirst = DeviceConvFwd<2, NCHW, KCYX, NKHW, float, float, float, P, P, P>;
    EXPECT_TRUE(DeviceOperationInstanceFactory<ChannelsFirst>::GetInstances().empty());
}

TEST_F(TypedConv, BackwardWeightOverwritesAndNamesAMismatch) {
    using Op = DeviceGroupedConvBwdWeight<1, GNWC, GKXC, GNWK, float, float, float, P, P, P>;
    const DeviceBuffer in = upload(Floats{1, 2, 3, 4}), dy = upload(Floats{1, 10, 100});
    const auto make = [&](Op& op, void* result, const Axes& weights) {
        return op.MakeArgumentPointer(in.data(), result, dy.data(), x, strides, weights, strides, y, strides, {1}, {1},
                                      {0}, {0}, {}, {}, {}, 2);
    };
    expect_all<Op>({7, 7}, {321, 432}, [&](Op& op, void* result) { return make(op, result, w); });
    const auto ops = DeviceOperationInstanceFactory<Op>::GetInstances();
    EXPECT_NE(ops[0]->GetRefusalReason(make(*ops[0], nullptr, {1, 2, 1, 2}).get()).find("disagree"), std::string::npos);
}

}  // namespace
}  // namespace ck::test
