// Grouped problems, on every instance that accepts them.
#include <random>

#include "ops/gemm/grouped_gemm_task.hpp"
#include "support/expect_error.hpp"
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using GroupedGemm = DeviceTest;

void expect_correct(GemmSettings settings, const std::vector<GemmShape>& shapes, const Knobs& knobs = {}) {
    std::vector<GemmSettings> groups;
    for (const GemmShape& shape : shapes) {
        settings.shape = shape;
        groups.push_back(settings);
    }
    const profiler::GroupedGemmTask task(groups);
    profiler::Bench bench(task, {});
    for (const Plan& plan : required_plans(task, knobs)) {
        EXPECT_EQ(bench.find_fault(profiler::make_contender(plan)), "") << plan.instance().id() << ": " << task.line();
    }
}

TEST_F(GroupedGemm, GroupsMayLackRowsOrDepth) {
    for (const DataType type : {f32, f16}) {
        expect_correct(plain_gemm(type, {}), {{24, 24, 16}, {24, 24, 0}, {24, 24, 40}});
        expect_correct(plain_gemm(type, {}), {{5, 24, 16}, {0, 24, 16}, {9, 24, 40}});
        expect_correct(plain_gemm(type, {}), {{0, 24, 16}, {8, 0, 16}});
    }
}

TEST_F(GroupedGemm, ManyUnevenGroups) {
    std::mt19937 random(4);
    const auto eights = [&](int limit) { return 8 + 8 * static_cast<std::int64_t>(random() % limit); };
    const int limit = is_emulated() ? 10 : 60;
    for (const char* epilogue : {"none", "bias_relu", "bilinear"}) {
        for (const Layout layout : {Layout::row, Layout::col}) {
            std::vector<GemmShape> shapes(is_emulated() ? 4 : CK_BACKEND_CPU ? 10 : 30);
            for (GemmShape& shape : shapes)
                shape = {eights(limit) - 8, eights(limit), eights(limit), 1 + eights(8) / 64};
            GemmSettings settings = plain_gemm(f16, {});
            settings.out.layout = layout;
            settings.epilogue = &profiler::find_epilogue(epilogue);
            expect_correct(settings, shapes);
        }
    }
}

TEST_F(GroupedGemm, AlignedAndUnalignedOutputsMix) {
    const std::int64_t rows = is_emulated() ? 70 : 3000;
    expect_correct(plain_gemm(f16, {}),
                   {{rows, 136, 40}, {rows + 1, 131, 72}, {3, 72, 8}, {rows, 77, 16}, {rows, 264, 16}});
}

TEST_F(GroupedGemm, GroupsOfOneDepthAreSplit) {
    if (CK_BACKEND_CPU) GTEST_SKIP() << "only the Hopper kernel splits groups";
    GemmSettings settings = plain_gemm(f16, {});
    settings.epilogue = &profiler::find_epilogue("bias_relu");
    for (const Knobs& knobs :
         {Knobs{.split_k = 3}, Knobs{.stream_k_blocks = Knobs::all_blocks}, Knobs{.stream_k_blocks = 7}}) {
        expect_correct(settings, {{700, 1536, 1096}, {0, 1536, 1096}, {3, 1536, 1096}, {1900, 1544, 1096}}, knobs);
        expect_correct(settings, {{130, 131, 520}, {5, 264, 520, 2}}, knobs);
    }
}

TEST(GroupedProblem, NamesTheGroupThatIsWrong) {
    const Operand rows{f16, Layout::row};
    EXPECT_TRUE(fails_with("group 1: K is -1",
                           [&] { make_grouped_problem(gemm_signature(rows, rows, rows), {{8, 8, 8}, {8, 8, -1}}); }));
    EXPECT_TRUE(make_grouped_problem(gemm_signature(rows, rows, rows), {}).empty());
}

}  // namespace
}  // namespace ck::test
