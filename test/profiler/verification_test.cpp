// The profiler's check must catch each kind of wrong kernel, or passing it means nothing.
#include "support/gemm_case.hpp"

namespace ck::test {
namespace {

class Verification : public DeviceTest {
protected:
    static constexpr std::int64_t side = 24, depth = 512;

    /// The fault found when `damage` follows a right launch.
    static std::string fault_after(const std::function<void(const Arguments&)>& damage) {
        GemmCase gemm(plain_gemm(DataType::f32, {.m = side, .n = side, .k = depth, .out = {.ld = side + 8}}));
        const Plan plan = pick_default(gemm.problem());
        profiler::Contender damaged = profiler::make_contender(plan);
        damaged.launch = [&](const Arguments& arguments, hipStream_t stream) {
            plan.launch(arguments, stream);
            damage(arguments);
        };
        return gemm.bench().find_fault(damaged);
    }

    static void zero_byte(void* memory, std::int64_t offset) {
        EXPECT_EQ(hipMemset(static_cast<std::byte*>(memory) + offset, 0, 1), hipSuccess);
    }

    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }
};

TEST_F(Verification, PassesARightKernel) {
    EXPECT_EQ(fault_after([](const Arguments&) {}), "");
}

TEST_F(Verification, CatchesAnElementWithALostMantissaByte) {
    const auto damage = [](const Arguments& arguments) {
        for (int column = 0; column < side; ++column) zero_byte(arguments.out, 4 * column + 1);
    };
    EXPECT_TRUE(fault_after(damage).starts_with("c[0, "));
}

TEST_F(Verification, CatchesAWriteBetweenRowsOrBeforeTheOutput) {
    for (const std::int64_t offset : {4 * side, std::int64_t{-1}}) {
        EXPECT_EQ(fault_after([&](const Arguments& arguments) { zero_byte(arguments.out, offset); }),
                  "it wrote outside the output, " + std::to_string(offset) + " bytes from the start of c");
    }
}

TEST_F(Verification, CatchesAWritePastTheWorkspace) {
    const auto damage = [](const Arguments& arguments) {
        zero_byte(arguments.workspace.data, static_cast<std::int64_t>(arguments.workspace.bytes));
    };
    EXPECT_EQ(fault_after(damage), "it wrote past its workspace");
}

TEST_F(Verification, CatchesAKernelThatDoesNothingOrSkipsOneStepOfK) {
    GemmSettings settings =
        plain_gemm(DataType::bf16, {.m = side, .n = side, .k = 4096, .a = {.ld = 4096}, .b = {.ld = 4096}});
    GemmCase gemm(settings);
    EXPECT_NE(gemm.bench().find_fault({"idle", 0, [](const Arguments&, hipStream_t) {}}).find("nan"),
              std::string::npos);
    --settings.shape.k;
    const Plan lazy = pick_default(make_problem(gemm.problem().signature(), settings.shape));
    EXPECT_NE(gemm.bench().find_fault(profiler::make_contender(lazy)).find("but should be"), std::string::npos);
}

}  // namespace
}  // namespace ck::test
