// Launching, and using one plan from many threads.
#include <future>
#include <latch>
#include <thread>

#include "ck/epilogue/functors.hpp"
#include "support/expect_error.hpp"
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

class Launch : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    static GemmSettings bilinear() {
        GemmSettings settings = plain_gemm(DataType::f16, {.m = 32, .n = 32, .k = 32});
        settings.epilogue = &profiler::find_epilogue("bilinear");
        return settings;
    }
};

TEST_F(Launch, NamesTheArgumentThatIsWrong) {
    GemmCase gemm(bilinear());
    const Plan plan = pick_default(gemm.problem());
    gemm.bench().reserve(profiler::make_contender(plan));
    const auto launch_with = [&](auto change) {
        return [&, change] {
            Arguments arguments = gemm.bench().arguments();
            change(arguments);
            plan.launch(arguments);
        };
    };
    EXPECT_TRUE(fails_with("the pointer to B is null", launch_with([](Arguments& bad) { bad.b = nullptr; })));
    EXPECT_TRUE(fails_with("has 0 D pointers", launch_with([](Arguments& bad) { bad.ds = {}; })));
    EXPECT_TRUE(fails_with("overlaps A", launch_with([](Arguments& bad) { bad.a = bad.out; })));
    EXPECT_TRUE(fails_with("bilinear has parameters", launch_with([](Arguments& bad) { bad.epilogue = {}; })));
    EXPECT_TRUE(fails_with("is scale but", launch_with([](Arguments& bad) { bad.epilogue = epilogue::Scale(2); })));
}

TEST_F(Launch, AnUnknownSignatureIsReportedAsUnsupported) {
    const Operand rows{DataType::f16, Layout::row};
    const Problem problem =
        make_problem(gemm_signature(rows, rows, rows, "nobody_wrote_this"), {.m = 8, .n = 8, .k = 8});
    EXPECT_TRUE(fails_with("nobody_wrote_this", [&] { pick_default(problem); }, ErrorCode::unsupported));
}

TEST_F(Launch, ThreadsShareAnInstanceOnTheirOwnStreams) {
    constexpr int thread_count = 8;
    constexpr int launches = CK_BACKEND_CPU ? 200 : 2000;
    std::latch start(thread_count);
    const auto work = [&] {
        GemmCase gemm(plain_gemm(DataType::f16, {.m = 16, .n = 48, .k = 2048}), Fill::ones);
        hipStream_t stream = nullptr;
        EXPECT_EQ(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), hipSuccess);
        // Run alone, this test makes the process's first call to the registry here.
        start.arrive_and_wait();
        const Plan plan = pick(gemm.problem());
        gemm.bench().reserve(profiler::make_contender(plan));
        for (int i = 0; i < launches; ++i) plan.launch(gemm.bench().arguments(), stream);
        EXPECT_EQ(hipStreamSynchronize(stream), hipSuccess);
        EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
        gemm.expect_output(all(2048), plan.instance().id());
    };
    std::vector<std::jthread> threads(thread_count);
    for (std::jthread& thread : threads) thread = std::jthread(work);
}

TEST_F(Launch, MayBeAThreadsFirstUseOfTheRuntime) {
    GemmCase gemm(plain_gemm(DataType::f16, {.m = 64, .n = 64, .k = 64}), Fill::ones);
    for (const Plan& plan : gemm.required_plans()) {
        profiler::Contender on_new_thread = profiler::make_contender(plan);
        on_new_thread.launch = [&](const Arguments& arguments, hipStream_t stream) {
            std::async(std::launch::async, [&] { plan.launch(arguments, stream); }).get();
        };
        EXPECT_EQ(gemm.bench().find_fault(on_new_thread), "") << plan.instance().id();
    }
}

TEST(Device, IsReportedMissingWithAWayOut) {
    if (has_device()) GTEST_SKIP() << "there is a device";
    EXPECT_TRUE(fails_with("use the cpu build", [] { current_device(); }, ErrorCode::no_device));
}

}  // namespace
}  // namespace ck::test
