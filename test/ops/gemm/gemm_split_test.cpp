// Split-K, stream-K and the workspace that they need, on every instance that accepts each problem.
#include "support/expect_error.hpp"
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

using enum DataType;
using GemmSplits = DeviceTest;

bool joins_slices_on_chip(Instance instance) { return instance.family() == "thin" || instance.family() == "swapped"; }

TEST_F(GemmSplits, RepeatedLaunchesNeedNoClearing) {
    const int depth = is_emulated() ? 256 : 2048;
    GemmCase gemm(plain_gemm(f16, {.m = 16, .n = 48, .k = depth}), Fill::ones);
    for (const Plan& plan : gemm.required_plans({.split_k = is_emulated() ? 2 : 8})) {
        gemm.bench().run(profiler::make_contender(plan));
        gemm.expect_output(all(depth), plan.instance().id());
        for (int launch = 1; launch < (is_emulated() ? 2 : 60); ++launch) plan.launch(gemm.bench().arguments());
        gemm.expect_output(all(depth), plan.instance().id());
    }
}

TEST_F(GemmSplits, PartialSumsAreRoundedOnce) {
    // Either way, the first half's sum is one more than a bf16 can hold.
    const int half = is_emulated() ? 256 : 2048;
    GemmCase gemm(plain_gemm(bf16, {.m = 16, .n = 16, .k = 2 * half}), Fill::ones);
    gemm.assign(1, [&](std::int64_t k, std::int64_t) { return k == 0 ? 2 : k < half ? 1 : -1; });
    for (const int slices : {1, 2, 64}) gemm.expect_values(all(1), {.split_k = slices});
}

TEST_F(GemmSplits, TooManySlicesAreCutDownAndMeaninglessOnesRefused) {
    GemmCase gemm(plain_gemm(f16, {.m = 32, .n = 32, .k = 48}));
    for (const Plan& plan : gemm.required_plans({.split_k = 64})) {
        EXPECT_LE(plan.knobs().split_k, 3);
        gemm.expect_correct(plan);
    }
    if (gemm.plans().empty()) return;
    EXPECT_TRUE(fails_with("split_k is 0", [&] { gemm.plans({.split_k = 0}); }));
    EXPECT_TRUE(fails_with("split_k is -3", [&] { gemm.plans({.split_k = -3}); }));
    EXPECT_TRUE(fails_with("stream_k_blocks is -2", [&] { gemm.plans({.stream_k_blocks = -2}); }));
    EXPECT_TRUE(fails_with("both set", [&] { gemm.plans({.split_k = 2, .stream_k_blocks = 5}); }));
}

TEST_F(GemmSplits, StreamKIsRightForAnyNumberOfBlocks) {
    GemmCase gemm(plain_gemm(f16, is_emulated()    ? GemmShape{.m = 136, .n = 72, .k = 200}
                                  : CK_BACKEND_CPU ? GemmShape{.m = 400, .n = 904, .k = 1096}
                                                   : GemmShape{.m = 1400, .n = 3400, .k = 1096}));
    for (const int blocks : {Knobs::all_blocks, 3, 7}) gemm.expect_correct({.stream_k_blocks = blocks});
}

TEST_F(GemmSplits, SlicesAndSharedOperandsMeetInOneCluster) {
    if (CK_BACKEND_CPU) GTEST_SKIP() << "only Hopper GPUs have clusters";
    // No tile divides a side, so those at the edges are moved back.
    GemmSettings settings = plain_gemm(f16, {.m = 299, .n = 388, .k = 1096});
    settings.epilogue = &profiler::find_epilogue("bilinear");
    GemmCase gemm(settings);
    for (const int band : {1, 2, 3}) {
        for (const int slices : {1, 2, 3, 4, 7, 8}) gemm.expect_correct({.tile_band = band, .split_k = slices});
    }
}

TEST_F(GemmSplits, GiveTheSameBitsEveryTime) {
    if (is_emulated()) GTEST_SKIP() << "the emulator's timing never varies";
    GemmCase gemm(plain_gemm(f32, {.m = 200, .n = 304, .k = 3000}));
    for (const Knobs& knobs : {Knobs{.split_k = 5}, Knobs{.stream_k_blocks = Knobs::all_blocks}}) {
        for (const Plan& plan : gemm.required_plans(knobs)) {
            gemm.bench().run(profiler::make_contender(plan));
            const std::vector<double> first = gemm.bench().outputs()[0].to_host();
            for (int repeat = 0; repeat < 3; ++repeat) {
                gemm.bench().run(profiler::make_contender(plan));
                ASSERT_TRUE(gemm.bench().outputs()[0].to_host() == first) << plan.instance().id();
            }
        }
    }
}

TEST_F(GemmSplits, TheWorkspaceIsCheckedBeforeTheLaunch) {
    GemmCase gemm(plain_gemm(f16, {.m = 16, .n = 48, .k = is_emulated() ? 512 : 8200}));
    for (const Plan& plan : gemm.required_plans({.split_k = 2})) {
        const std::size_t needed = plan.workspace_bytes();
        EXPECT_EQ(plan.knobs().split_k, 2);
        gemm.expect_correct(plan);
        ASSERT_EQ(needed == 0, joins_slices_on_chip(plan.instance())) << plan.instance().id();
        if (needed == 0) continue;

        // Only as aligned as the interface asks.
        const DeviceBuffer roomy(4 * needed + 16);
        void* const start = static_cast<std::byte*>(roomy.data()) + 16;
        const auto fault_with = [&](Workspace workspace) {
            return gemm.bench().find_fault({"", 0, [&](Arguments arguments, hipStream_t stream) {
                                                arguments.workspace = workspace;
                                                plan.launch(arguments, stream);
                                            }});
        };
        EXPECT_TRUE(fails_with("this plan needs", [&] { fault_with({start, needed - 1}); }));
        EXPECT_TRUE(fails_with("the workspace has 0 bytes", [&] { fault_with({nullptr, needed}); }));
        EXPECT_EQ(fault_with({start, 4 * needed}), "") << plan.instance().id();
    }
}

TEST_F(GemmSplits, AHugeWorkspaceIsCountedIn64Bits) {
    const Problem problem = make_problem(gemm_signature({f16, Layout::row}, {f16, Layout::col}, {f16, Layout::row}),
                                         {.m = 70000, .n = 70000, .k = 16384});
    for (const Candidate& candidate : candidates()) {
        if (candidate.instance.signature() != problem.signature() || joins_slices_on_chip(candidate.instance) ||
            !candidate.instance.supports(problem, *candidate.device))
            continue;
        EXPECT_GE(Plan(candidate.instance, problem, {.split_k = 2}, *candidate.device).workspace_bytes(),
                  std::size_t{70000} * 70000 * 2 * 4);
    }
}

TEST_F(GemmSplits, ReplayFromAGraph) {
    if (CK_BACKEND_CPU) GTEST_SKIP() << "a CPU has no graphs";
    GemmCase gemm(plain_gemm(f16, {.m = 16, .n = 48, .k = 2048}), Fill::ones);
    for (const Plan& plan : gemm.required_plans({.split_k = 8})) {
        const profiler::Contender contender = profiler::make_contender(plan);
        gemm.bench().reserve(contender);
        LaunchTimer graph = gemm.bench().make_timer(contender, 1);
        for (int replay = 0; replay < 3; ++replay) {
            gemm.bench().run({"", contender.workspace_bytes, [&](const Arguments&, hipStream_t) {
                                  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
                                  graph.measure();
                              }});
            gemm.expect_output(all(2048), contender.name);
        }
    }
}

}  // namespace
}  // namespace ck::test
