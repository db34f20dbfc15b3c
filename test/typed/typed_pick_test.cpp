// The first entry of each list, which runs the library's pick.
#include "ck/library/tensor_operation_instance/gpu/gemm_universal.hpp"
#include "support/typed_client.hpp"
#include "support/typed_convs.hpp"

namespace ck::test {
namespace {

/// Fractions, so that the bits of a sum tell in which order it was added.
Floats sevenths(std::size_t count, unsigned seed) {
    Floats values = small_integers<float>(count, seed);
    for (float& value : values) value = value / 7 + 0.01F;
    return values;
}

class TypedPick : public TypedClient {
protected:
    using Plain = DeviceGemm<Row, Col, Row, F32, F32, F32, P, P, P>;
    using Split = DeviceGemmV2<Row, Col, Row, F32, F32, F32, P, P, P>;
    static constexpr index_t m = 24, n = 40, k = 4096;
    static constexpr Signature signature =
        gemm_signature({DataType::f32, Layout::row}, {DataType::f32, Layout::col}, {DataType::f32, Layout::row});

    struct Product {
        Mirrored<F32> a{sevenths(m * k, 1)}, b{sevenths(n * k, 2)}, c{m * n, 0};
        Problem problem = make_problem(signature, {m, n, k});

        template <class Op, class... Slices>
        auto argument(Op& op, Slices... slices) const {
            c.spoil();
            return op.MakeArgumentPointer(a.data(), b.data(), c.data(), m, n, k, k, k, n, slices..., {}, {}, {});
        }

        Floats result_of(const Plan& plan) const {
            const DeviceBuffer workspace(plan.workspace_bytes());
            plan.launch({a.data(), b.data(), {}, c.data(), {}, {workspace.data(), workspace.size()}});
            return download<float>(c.buffer);
        }
    };
};

TEST_F(TypedPick, ComesBeforeTheInstancesAndIsNotOne) {
    const auto entries = entries_of<Plain>();
    const std::vector<Instance> instances = find_instances(signature);
    ASSERT_EQ(entries.size(), instances.size() + 1);
    for (std::size_t i = 0; i < instances.size(); ++i)
        EXPECT_EQ(entries[i + 1]->GetInstanceString(), instances[i].id());
    EXPECT_EQ(entries[0]->GetTypeString(), "pick");
    EXPECT_EQ(entries[0]->GetTypeIdName(), "pick_gemm_a_f32_row_b_f32_col_out_f32_row");
    EXPECT_FALSE(find_instance(entries[0]->GetTypeIdName()));
}

TEST_F(TypedPick, LaunchesWhatRunLaunches) {
    const Product product;
    const auto op = std::move(entries_of<Plain>().at(0));
    const Floats expected = product.result_of(pick(product.problem));
    const auto argument = product.argument(*op);
    EXPECT_EQ(op->GetWorkSpaceSize(argument.get()), pick(product.problem).workspace_bytes());
    op->MakeInvokerPointer()->Run(argument.get());
    EXPECT_TRUE(product.c.holds(expected));
}

TEST_F(TypedPick, SplitsAsItIsToldWithinTheWorkspaceThatItAskedFor) {
    const Product product;
    const auto op = std::move(entries_of<Split>().at(0));
    EXPECT_FALSE(op->GetPermuteA() || op->GetPermuteB());
    EXPECT_EQ(k % op->GetKPerBlock(), 0);
    std::vector<Floats> results;
    for (const int slices : {1, 4}) {
        const auto argument = product.argument(*op, slices);
        const std::size_t bytes = op->GetWorkSpaceSize(argument.get());
        const GuardedWorkspace workspace(bytes);
        op->SetWorkSpacePointer(argument.get(), workspace.data());
        op->MakeInvokerPointer()->Run(argument.get());
        EXPECT_EQ(workspace.is_used(), bytes > 0);
        EXPECT_FALSE(workspace.is_overrun());
        results.push_back(download<float>(product.c.buffer));

        const std::vector<Plan> plans = supported_plans(product.problem);
        EXPECT_TRUE(std::any_of(plans.begin(), plans.end(), [&](const Plan& plan) {
            return product.result_of(Plan(plan.instance(), product.problem, {0, slices})) == results.back();
        }));
    }
    EXPECT_NE(results[0], results[1]);
    EXPECT_TRUE(refuses(*op, product.argument(*op, 0), "split_k is 0"));
}

TEST_F(TypedPick, NoEntryOutgrowsTheWorkspaceThatItReported) {
    const Product product;
    const Floats expected = product.result_of(pick(product.problem));
    for (const auto& op : entries_of<Split>()) {
        const auto argument = product.argument(*op, 1);
        if (!op->IsSupportedArgument(argument.get())) continue;
        const GuardedWorkspace workspace(op->GetWorkSpaceSize(argument.get()));
        op->SetWorkSpacePointer(argument.get(), workspace.data());
        // As SetKBatchSize does. Its own operator is split only on Hopper.
        ck::detail::typed_argument(argument.get()).knobs.split_k = 4;
        op->MakeInvokerPointer()->Run(argument.get());
        EXPECT_FALSE(workspace.is_overrun()) << op->GetTypeIdName();
        EXPECT_TRUE(product.c.holds(expected, 1e-4F)) << op->GetTypeIdName();
    }
}

TEST_F(TypedPick, LeavesAWorkspaceOfUnknownSizeAlone) {
    const Product product;
    const auto op = std::move(entries_of<Split>().at(0));
    const Floats expected = product.result_of(pick(product.problem));
    const auto argument = product.argument(*op, 4);
    const GuardedWorkspace sized_for_another_problem(0);
    op->SetWorkSpacePointer(argument.get(), sized_for_another_problem.data());
    op->MakeInvokerPointer()->Run(argument.get());
    EXPECT_FALSE(sized_for_another_problem.is_overrun());
    EXPECT_TRUE(product.c.holds(expected, 1e-4F));
}

}  // namespace
}  // namespace ck::test
