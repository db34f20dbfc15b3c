// The typed pooling, permute and im2col operators, used as Composable Kernel's clients use them. It is C++17.
#include <gtest/gtest.h>

#include <cmath>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/gpu/avg_pool3d_bwd.hpp"
#include "ck/library/tensor_operation_instance/gpu/conv_tensor_rearrange.hpp"
#include "ck/library/tensor_operation_instance/gpu/max_pool_bwd.hpp"
#include "ck/library/tensor_operation_instance/gpu/permute_scale.hpp"
#include "ck/library/tensor_operation_instance/gpu/pool3d_fwd.hpp"
#include "ck/library/tensor_operation_instance/gpu/transpose_3d.hpp"
#include "ck/tensor_operation/gpu/device/conv_tensor_rearrange_op.hpp"
#include "ck/tensor_operation/gpu/device/impl/device_elementwise_dynamic_vector_dims_impl.hpp"
#include "support/device_test.hpp"

namespace ck::test {
namespace {

using namespace tensor_operation::device;
using instance::GNWC;
using instance::NDHWC;
using Floats = std::vector<float>;

class TypedStrided : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    /// make(op, input, output) gives the argument. Every instance that supports it must turn `before` into `after`.
    template <class Op, class Make>
    static void expect_all(const Floats& input, const Floats& before, const Floats& after, Make make) {
        const DeviceBuffer from = upload(input);
        int ran = 0;
        for (const auto& op : instance::DeviceOperationInstanceFactory<Op>::GetInstances()) {
            const DeviceBuffer to = upload(before);
            const auto argument = make(*op, from.data(), to.data());
            if (!op->IsSupportedArgument(argument.get())) continue;
            op->MakeInvokerPointer()->Run(argument.get());
            EXPECT_EQ(download<float>(to), after) << op->GetTypeIdName();
            ++ran;
        }
        EXPECT_GT(ran, 0);
    }
};

TEST_F(TypedStrided, PoolsIn2dOnThe3dOperatorWithZerosForTheUnusedAxis) {
    using Op = DevicePoolFwd<5, 3, float, float, std::int32_t, NDHWC, NDHWC, ReduceTensorOp::MAX, true>;
    const DeviceBuffer indices(2 * sizeof(int));
    const auto make = [&](Op& op, const void* in, void* out, std::vector<index_t> dims = {2, 3, 4}) {
        return op.MakeArgumentPointer(in, out, indices.data(), {1, 1, 1, 2, 4}, {1, 2, 2}, {1, 1, 1, 1, 2},
                                      {8, 1, 0, 4, 1}, {2, 1, 0, 2, 1}, {2, 1, 0, 2, 1}, {0, 2, 2}, {0, 1, 1},
                                      {0, 0, 0}, {0, 0, 0}, std::move(dims));
    };
    expect_all<Op>({1, 2, 8, 4, 5, 6, 7, 8}, {-1, -1}, {6, 8}, make);
    EXPECT_EQ(download<int>(indices), (std::vector<int>{5, 2}));
    EXPECT_THROW(make(*instance::DeviceOperationInstanceFactory<Op>::GetInstances()[0], nullptr, nullptr, {1, 2, 3}),
                 std::runtime_error);
}

TEST_F(TypedStrided, PoolingTakesASurplusStrideAndPassesOverNan) {
    using Op = DevicePoolFwd<5, 3, float, float, std::int32_t, NDHWC, NDHWC, ReduceTensorOp::MAX, true>;
    const DeviceBuffer indices(2 * sizeof(int));
    expect_all<Op>({1, NAN, NAN, 4, 5, 3, 7, 2}, {-1, -1}, {5, 7}, [&](Op& op, const void* in, void* out) {
        return op.MakeArgumentPointer(in, out, indices.data(), {1, 1, 1, 2, 4}, {1, 2, 2}, {1, 1, 1, 1, 2},
                                      {8, 1, 0, 4, 1}, {2, 1, 0, 0, 2, 1}, {2, 1, 0, 0, 2, 1}, {0, 2, 2}, {0, 1, 1},
                                      {0, 0, 0}, {0, 0, 0}, {2, 3, 4});
    });
    EXPECT_EQ(download<int>(indices), (std::vector<int>{4, 6}));
}

TEST_F(TypedStrided, MaxBackwardNeedsNoWorkspace) {
    using Op = DeviceMaxPoolBwd<float, std::int32_t, float>;
    const DeviceBuffer indices = upload(std::vector<int>{1, 1, -1});
    expect_all<Op>({2, 3, 4}, {9, 9, 9, 9}, {0, 5, 0, 0}, [&](Op& op, const void* dout, void* din) {
        return op.MakeArgumentPointer(dout, indices.data(), din, 3, 4, {1, 2}, {0, 1}, {0, 1});
    });
}

TEST_F(TypedStrided, AverageBackwardWritesZeroWhereNoWindowIs) {
    using Op = DeviceAvgPoolBwd<3, float, float, NDHWC, NDHWC>;
    expect_all<Op>({2, 6}, Floats(5, 9), {1, 1, 0, 3, 3}, [](Op& op, const void* dout, void* din) {
        return op.MakeArgumentPointer(dout, din, {1, 1, 1, 1, 2}, {1, 1, 1, 1, 5}, {2, 1, 2, 2, 1}, {5, 1, 5, 5, 1},
                                      {1, 1, 2}, {1, 1, 3}, {1, 1, 1}, {0, 0, 0}, {0, 0, 0});
    });
}

TEST_F(TypedStrided, StridesExpressAPermutation) {
    using Copy = DeviceElementwise<Tuple<float>, Tuple<float>, instance::PassThrough, 5>;
    expect_all<Copy>({1, 2, 3, 4, 5, 6}, Floats(6), {1, 4, 2, 5, 3, 6}, [](Copy& op, const void* in, void* out) {
        return op.MakeArgumentPointer({1, 2, 1, 1, 3}, {{{6, 3, 3, 3, 1}}}, {{{6, 1, 6, 6, 2}}}, {in}, {out}, {});
    });
    using Scaled = DeviceElementwise<Tuple<float>, Tuple<float>, instance::Scale, 2>;
    expect_all<Scaled>({1, 2, 3, 4, 5, 6}, Floats(6), {2, 8, 4, 10, 6, 12}, [](Scaled& op, const void* in, void* out) {
        return op.MakeArgumentPointer({2, 3}, {{{3, 1}}}, {{{1, 2}}}, {in}, {out}, {2});
    });
}

TEST_F(TypedStrided, RearrangesBothWaysAndTakesOverlappingRows) {
    const auto make = [](index_t row_stride) {
        return [=](auto& op, const void* in, void* out) {
            return op.MakeArgumentPointer(in, out, 1, 1, 1, {3}, {2}, {2}, {3, 3, 1, 1}, {4, row_stride, 1}, {1}, {1},
                                          {0}, {0});
        };
    };
    using ToColumn = DeviceConvTensorRearrange<1, GNWC, float, float, conv_tensor_rearrange_op::ImageToColumn>;
    using ToImage = DeviceConvTensorRearrange<1, GNWC, float, float, conv_tensor_rearrange_op::ColumnToImage>;
    expect_all<ToColumn>({1, 2, 3}, Floats(4), {1, 2, 2, 3}, make(2));
    expect_all<ToColumn>({1, 2, 3}, Floats(3), {1, 2, 3}, make(1));
    expect_all<ToImage>({1, 2, 3, 4}, {10, 20, 30}, {11, 25, 34}, make(2));
}

}  // namespace
}  // namespace ck::test
