// The grouped GEMM operators whose groups lie on the device, used as Composable Kernel's clients use them.
#include "ck/library/tensor_operation_instance/gpu/grouped_gemm_bias.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_gemm_multi_abd_fixed_nk.hpp"
#include "ck/library/tensor_operation_instance/gpu/grouped_gemm_tile_loop_multiply.hpp"
#include "support/expect_error.hpp"
#include "support/typed_client.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

/// All its matrices are row-major, with gaps.
template <class T, class Weight, class Bias = T>
struct Expert {
    index_t m, n, k, lda = k + 8, ldb = n + 16, lde = n + 8;
    Mirrored<T> a = Mirrored<T>(m * lda, 1), e = Mirrored<T>(m * lde, 0), scales = Mirrored<T>(n, 3);
    Mirrored<Weight> b = Mirrored<Weight>(k * ldb, 2);
    Mirrored<Bias> bias = Mirrored<Bias>(n, 4);

    /// finish(sum, scale, bias) gives an element.
    template <class Finish>
    testing::AssertionResult is_done(Finish finish, float tolerance = 0) const {
        Floats expected(e.values.size(), NAN);
        for (index_t i = 0; i < m * n; ++i) {
            const index_t row = i / n, column = i % n;
            float sum = 0;
            for (index_t step = 0; step < k; ++step) sum += a[row * lda + step] * b[step * ldb + column];
            expected[row * lde + column] = finish(sum, scales[column], bias[column]);
        }
        return e.holds(expected, tolerance);
    }
};

class TypedGroupTable : public TypedClient {
protected:
    template <class One>
    static std::array<One, 3> experts() {
        return {One{5, 24, 40}, One{0, 16, 32}, One{33, 48, 72}};
    }

    /// The descriptions have the sum of all M, and placeholders for strides. There are no pointers.
    template <class Op, class Experts>
    static auto announce(Op& op, const Experts& groups) {
        std::vector<GemmDesc> descriptions;
        descriptions.reserve(groups.size());
        for (const auto& group : groups) descriptions.push_back({38, group.n, group.k, 1, 1, 1, {0}});
        std::vector<const void*> none;
        std::vector<std::array<const void*, Op::NumDTensor>> no_ds;
        std::vector<void*> no_es;
        return op.MakeArgumentPointer(none, none, no_ds, no_es, descriptions, {}, {}, {});
    }

    static float gelu_of_scaled(float sum, float scale, float bias) {
        const float x = sum * scale + bias;
        return x / (1 + std::exp(-2 * x * (0.035677F * x * x + 0.797885F)));
    }
};

TEST_F(TypedGroupTable, FixedNkReadsItsTableInEachRun) {
    using Op = DeviceGroupedGemmFixedNK<Row, Row, Empty_Tuple, Row, F16, F16, Empty_Tuple, F16, P, P, P>;
    const auto groups = experts<Expert<F16, F16>>();
    // Clients fill records with one D for an operator with none.
    std::vector<GroupedGemmKernelArgument<1>> records;
    records.reserve(groups.size());
    for (const auto& one : groups)
        records.push_back(
            {one.a.data(), one.b.data(), {}, one.e.data(), one.m, one.n, one.k, one.lda, one.ldb, {}, one.lde});
    const auto entries = entries_of<Op>();
    ASSERT_EQ(entries.size(), 1);
    Op& op = *entries[0];
    const auto argument = announce(op, groups);
    const auto invoker = op.MakeInvokerPointer();
    ASSERT_TRUE(op.IsSupportedArgument(argument.get()));
    EXPECT_TRUE(fails_with("call SetDeviceKernelArgs", [&] { invoker->Run(argument.get()); }));

    const DeviceBuffer table(op.GetDeviceKernelArgSize(argument.get()));
    ASSERT_EQ(table.size(), records.size() * sizeof(records[0]));
    const GuardedWorkspace workspace(op.GetWorkSpaceSize(argument.get()));
    op.SetWorkSpacePointer(argument.get(), workspace.data());
    op.SetDeviceKernelArgs(argument.get(), table.data());
    op.SetKBatch(argument.get(), 32);
    const auto run_with_records = [&] {
        hip_check_error(hipMemcpy(table.data(), records.data(), table.size(), hipMemcpyHostToDevice));
        return invoker->Run(argument.get(), StreamConfig{nullptr, true, 0, 0, 1});
    };
    const auto plain = [](float sum, float, float) { return sum; };

    records[0].M = records[2].M = 0;
    run_with_records();
    records[2].M = groups[2].m;
    EXPECT_GT(run_with_records(), 0);
    EXPECT_TRUE(groups[0].e.holds(groups[0].e.values));
    EXPECT_TRUE(groups[2].is_done(plain));
    records[0].M = groups[0].m;
    run_with_records();
    EXPECT_TRUE(groups[0].is_done(plain));
    EXPECT_FALSE(workspace.is_overrun());

    records[2].StrideA = 1;
    EXPECT_TRUE(fails_with("group 2: lda is 1", run_with_records));
}

TEST_F(TypedGroupTable, FixedNkAddsAnF32BiasAndCopiesATableFromTheHost) {
    using Op = DeviceGroupedGemmFixedNK<Row, Row, Row_Tuple, Row, F16, F16, F32_Tuple, F32, P, P, Add>;
    const Expert<F16, F16, F32> one{7, 24, 40};
    const Mirrored<F32> e(one.m * one.n, 0);
    const GroupedGemmKernelArgument<1> record{one.a.data(), one.b.data(), {one.bias.data()}, e.data(), one.m, one.n,
                                              one.k,        one.lda,      one.ldb,           {0},      one.n};
    const DeviceBuffer table(sizeof(record));
    Floats expected(e.values.size());
    for (index_t i = 0; i < one.m * one.n; ++i) {
        expected[i] = one.bias[i % one.n];
        for (index_t step = 0; step < one.k; ++step)
            expected[i] += one.a[i / one.n * one.lda + step] * one.b[step * one.ldb + i % one.n];
    }
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            auto argument = announce(op, std::array{Expert<F16, F16>{0, one.n, one.k}});
            op.SetDeviceKernelArgs(argument.get(), table.data(), &record);
            return argument;
        },
        [&] { EXPECT_TRUE(e.holds(expected)); });
}

TEST_F(TypedGroupTable, TileLoopScalesInt8Weights) {
    using Op = DeviceGroupedGemmTileLoop<Row, Row, Row_Row_Tuple, Row, BF16, I8, Tuple<BF16, BF16>, BF16, P, P,
                                         MultiplyAddFastGelu>;
    const auto groups = experts<Expert<BF16, I8>>();
    std::vector<GroupedGemmTileLoopKernelArguments<2>> records;
    records.reserve(groups.size());
    for (const auto& one : groups) {
        records.emplace_back(one.a.data(), one.b.data(), std::array<const void*, 2>{one.scales.data(), one.bias.data()},
                             one.e.data(), one.m, one.n, one.k, one.lda, one.ldb, std::array{0, 0}, one.lde);
    }
    const DeviceBuffer table = upload(records);
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            auto argument = announce(op, groups);
            op.SetDeviceKernelArgs(argument.get(), table.data());
            return argument;
        },
        [&] {
            for (const auto& one : groups) EXPECT_TRUE(one.is_done(gelu_of_scaled, 0x1p-8F));
        });
}

TEST_F(TypedGroupTable, MultiAbdHasItsScalesInB) {
    using Op = DeviceGroupedGemmMultiABDFixedNK<Row_Tuple, Row_Row_Tuple, Row_Tuple, Row, BF16_Tuple, Tuple<I8, BF16>,
                                                BF16_Tuple, BF16, P, Multiply, AddFastGelu>;
    const auto groups = experts<Expert<BF16, I8>>();
    std::vector<GroupedGemmMultiABDKernelArgument<1, 2, 1>> records;
    std::vector<GemmMultiABDDesc> descriptions;
    for (const auto& one : groups) {
        records.push_back({{one.a.data()},
                           {one.b.data(), one.scales.data()},
                           {one.bias.data()},
                           one.e.data(),
                           one.m,
                           one.n,
                           one.k,
                           {one.lda},
                           {one.ldb, 0},
                           {0},
                           one.lde});
        descriptions.push_back({38, one.n, one.k, {1}, {1, 1}, {0}, 1});
    }
    const DeviceBuffer table = upload(records);
    run_each(
        entries_of<Op>(),
        [&](Op& op) {
            std::vector<std::array<const void*, 1>> no_as, no_ds;
            std::vector<std::array<const void*, 2>> no_bs;
            std::vector<void*> no_es;
            auto argument = op.MakeArgumentPointer(no_as, no_bs, no_ds, no_es, descriptions);
            EXPECT_EQ(op.GetDeviceKernelArgSize(argument.get()), table.size());
            op.SetDeviceKernelArgs(argument.get(), table.data());
            op.SetElementwiseOps(argument.get(), {}, {}, {});
            return argument;
        },
        [&] {
            for (const auto& one : groups) EXPECT_TRUE(one.is_done(gelu_of_scaled, 0x1p-8F));
        });
}

}  // namespace
}  // namespace ck::test
