// The typed GEMM operators, used as a program written for Composable Kernel uses them.
#include <gtest/gtest.h>

#include "../../examples/device_vector.hpp"
#include "ck/library/tensor_operation_instance/gpu/gemm_multiply_multiply.hpp"
#include "ck/tensor_operation/gpu/device/device_grouped_gemm_splitk.hpp"
#include "support/device_test.hpp"

namespace {

using namespace ck::tensor_operation::device;
using namespace ck::tensor_operation::device::instance;
using ck::Tuple;
using P = PassThrough;

template <class Op>
auto instances_of() {
    return DeviceOperationInstanceFactory<Op>::GetInstances();
}

TEST(TypedSignatures, OneThatNobodyShipsCompilesAndIsEmpty) {
    struct Unnamed {};
    EXPECT_TRUE((instances_of<DeviceGemm<Row, Row, Row, F16, F16, F16, P, P, Unnamed>>().empty()));
    EXPECT_TRUE((instances_of<DeviceGemm<Row, Row, Row, char16_t, F16, F16, P, P, P>>().empty()));
    EXPECT_TRUE((instances_of<DeviceGemm<Row, Row, Row, ck::bhalf16_t, BF16, BF16, P, P, P>>().empty()));
    EXPECT_TRUE((instances_of<DeviceGemm<Row, Row, Row, F16, F16, F16, Relu, P, P>>().empty()));
}

// ---- Each operator puts its parameters where they belong.

class TypedGemm : public ck::test::DeviceTest {
protected:
    // All differ, so that no two can be exchanged unnoticed. There are two batch entries or groups.
    static constexpr int m = 24, n = 40, k = 72, lda = 80, ldb = 88, ldd = 56, ldc = 48;
    static constexpr int a_entry = m * lda, b_entry = n * ldb, c_entry = m * ldc;

    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
        if (IsSkipped()) return;
        device_a = upload(a);
        device_b = upload(b);
        device_d = upload(d);
        device_c = ck::DeviceBuffer(sizeof(F16) * 2 * c_entry);
    }

    /// Runs every instance that accepts make_argument's result, without a workspace.
    template <class Op, class MakeArgument>
    void expect_product(int entries, MakeArgument make_argument, float alpha = 1, float beta = 0) {
        const auto operators = instances_of<Op>();
        ASSERT_FALSE(operators.empty());
        for (const auto& op : operators) {
            const auto argument = make_argument(*op);
            if (!op->IsSupportedArgument(argument.get())) {
                EXPECT_NE(op, operators.front()) << op->GetRefusalReason(argument.get());
                continue;
            }
            ASSERT_EQ(hipMemset(device_c.data(), 0xff, device_c.size()), hipSuccess);
            EXPECT_EQ(op->MakeInvokerPointer()->Run(argument.get()), 0);
            const auto c = download<F16>(device_c);
            for (int i = 0; i < entries * m * n; ++i) {
                const int entry = i / (m * n), row = i / n % m, column = i % n;
                float sum = 0;
                for (int step = 0; step < k; ++step) {
                    sum +=
                        float(a[entry * a_entry + row * lda + step]) * float(b[entry * b_entry + column * ldb + step]);
                }
                ASSERT_EQ(float(c[entry * c_entry + row * ldc + column]),
                          alpha * sum + beta * float(d[row * ldd + column]))
                    << op->GetTypeIdName();
            }
        }
    }

    template <template <class...> class Op, class... Tail>
    void expect_plain(int entries, Tail... tail) {
        expect_product<Op<Row, Col, Row, F16, F16, F16, P, P, P>>(entries, [&](auto& op) {
            return op.MakeArgumentPointer(device_a.data(), device_b.data(), device_c.data(), m, n, k, lda, ldb, ldc,
                                          tail...);
        });
    }

    template <template <class...> class Op, class... Slices>
    void expect_bilinear(Slices... slices) {
        const auto make = [&](auto& op) {
            return op.MakeArgumentPointer(device_a.data(), device_b.data(), {device_d.data()}, device_c.data(), m, n, k,
                                          lda, ldb, {ldd}, ldc, slices..., P{}, P{}, Bilinear{2, -3});
        };
        expect_product<Op<Row, Col, Row_Tuple, Row, F16, F16, F16_Tuple, F16, P, P, Bilinear>>(1, make, 2, -3);
    }

    const std::vector<F16> a = small_integers<F16>(std::size_t{2} * a_entry, 1),
                           b = small_integers<F16>(std::size_t{2} * b_entry, 2),
                           d = small_integers<F16>(std::size_t{m} * ldd, 3);
    ck::DeviceBuffer device_a, device_b, device_d, device_c;
};

TEST_F(TypedGemm, Plain) { expect_plain<DeviceGemm>(1, P{}, P{}, P{}); }
TEST_F(TypedGemm, SplitK) { expect_plain<DeviceGemmSplitK>(1, P{}, P{}, P{}, 2); }
TEST_F(TypedGemm, V2) { expect_plain<DeviceGemmV2>(1, 2, P{}, P{}, P{}); }
TEST_F(TypedGemm, StreamK) {
    expect_plain<DeviceGemmStreamK>(1, P{}, P{}, P{});
    expect_plain<DeviceGemmStreamK>(1, P{}, P{}, P{}, 2);
}
TEST_F(TypedGemm, Batched) { expect_plain<DeviceBatchedGemm>(2, a_entry, b_entry, c_entry, 2, P{}, P{}, P{}); }
TEST_F(TypedGemm, MultipleD) { expect_bilinear<DeviceGemmMultipleD>(); }
TEST_F(TypedGemm, MultipleDSplitK) { expect_bilinear<DeviceGemmMultipleDSplitK>(2); }

TEST_F(TypedGemm, Grouped) {
    const auto at = [](const ck::DeviceBuffer& buffer, int offset) {
        return static_cast<F16*>(buffer.data()) + offset;
    };
    std::vector<const void*> as{at(device_a, 0), nullptr, at(device_a, a_entry)},
        bs{at(device_b, 0), nullptr, at(device_b, b_entry)};
    std::vector<void*> cs{at(device_c, 0), nullptr, at(device_c, c_entry)};
    std::vector<std::array<const void*, 0>> no_ds;
    std::vector<GemmDesc> groups{{m, n, k, lda, ldb, ldc, {}}, {0, n, k, 0, ldb, 0, {}}, {m, n, k, lda, ldb, ldc, {}}};
    expect_product<DeviceGroupedGemm<Row, Col, Empty_Tuple, Row, F16, F16, Empty_Tuple, F16, P, P, P>>(
        2, [&](auto& op) {
            auto argument = op.MakeArgumentPointer(as, bs, no_ds, cs, groups, {}, {}, {});
            dynamic_cast<DeviceGroupedGemmSplitK<Row, Col, Empty_Tuple, Row, F16, F16, Empty_Tuple, F16, P, P, P>&>(op)
                .SetKBatchSize(argument.get(), 2);
            // Later programs hand over a table that they never fill.
            EXPECT_EQ(op.GetDeviceKernelArgSize(argument.get()), 0);
            op.SetDeviceKernelArgs(argument.get(), device_d.data());
            return argument;
        });
}

TEST_F(TypedGemm, AnInvalidArgumentIsUnsupportedWithItsReason) {
    const DeviceGemmSplitKPtr<Row, Col, Row, F16, F16, F16, P, P, P> op =
        std::move(instances_of<DeviceGemmSplitK<Row, Col, Row, F16, F16, F16, P, P, P>>().at(0));
    const auto make = [&](int stride, int slices) {
        return op->MakeArgumentPointer(device_a.data(), device_b.data(), device_c.data(), m, n, k, stride, ldb, ldc, {},
                                       {}, {}, slices);
    };
    EXPECT_FALSE(op->IsSupportedArgument(make(k - 1, 1).get()));
    EXPECT_EQ(op->GetRefusalReason(make(lda, 0).get()), "split_k is 0 but must be 1 or more");
    EXPECT_THROW(op->MakeInvokerPointer()->Run(make(k - 1, 1).get()), ck::Error);

    const auto argument = make(lda, 2);
    const ck::DeviceBuffer workspace(op->GetWorkSpaceSize(argument.get()));
    op->SetWorkSpacePointer(argument.get(), workspace.data());
    EXPECT_GT(op->MakeInvokerPointer()->Run(argument.get(), StreamConfig{nullptr, true}), 0);
}

}  // namespace
