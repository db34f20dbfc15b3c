// Contractions that reach each kind of route, on every instance that accepts them.
#include "cli/command_line.hpp"
#include "cli/workload.hpp"
#include "core/bench.hpp"
#include "support/platform.hpp"

namespace ck::test {
namespace {

class ContractionCases : public DeviceTest {
protected:
    void SetUp() override {
        if (!CK_COMPLETE_BUILD) GTEST_SKIP() << "the build is narrowed";
        DeviceTest::SetUp();
    }

    static std::unique_ptr<profiler::Task> task_of(const std::string& flags) {
        return std::get<profiler::Job>(
                   profiler::parse_command_line(profiler::split_words("contraction " + flags)).action)
            .task;
    }

    /// The plans that were checked. Emulation has time for only one of each signature.
    static std::vector<Plan> expect_right(const std::string& flags) {
        SCOPED_TRACE(flags);
        const auto task = task_of(flags);
        profiler::Bench bench(*task, {});
        std::vector<Plan> plans;
        for (const auto& [instance, device] : candidates()) {
            const auto is_alike = [own = instance](const Plan& plan) {
                return plan.instance().signature() == own.signature();
            };
            if (!instance.serves(task->problem()) || (is_emulated() && std::ranges::any_of(plans, is_alike)) ||
                !instance.supports(task->problem(), *device))
                continue;
            const Plan& plan = plans.emplace_back(instance, task->problem(), Knobs{}, *device);
            EXPECT_EQ(bench.find_fault(profiler::make_contender(plan)), "") << instance.id();
        }
        EXPECT_TRUE(is_emulated() || !plans.empty());
        return plans;
    }
};

TEST_F(ContractionCases, SidesMayBeMissingOrEmpty) {
    for (const char* sides :
         {"--k 7", "--m 5 --n 3", "--m 4,3 --k 5 --a-strides 1,4,13", "--batch 2,3", "--batch 3 --n 9 --k 2,2",
          "--m 5 --n 3,2 --k 4,0 --c-strides 1,5,16", "--m 3,0 --n 2 --k 2", ""})
        expect_right(std::string("--dtype f32 --epilogue bilinear --alpha 2 --beta -3 ") + sides);
}

TEST_F(ContractionCases, AnOuterAxisBecomesABatchOrGroups) {
    expect_right("--m 3,24 --n 40 --k 16 --c-strides 1280,1,32 --epilogue bias");
    expect_right("--m 3,24 --n 2,16 --k 16 --c-strides 512,1,1536,32 --epilogue add");
    expect_right(
        "--dtype f32 --batch 2,3 --m 17 --n 9 --k 5 --a-strides 255,5,15,1 --b-strides 135,5,15,1 --c-strides "
        "459,9,27,1");
}

TEST_F(ContractionCases, GapsInKBecomeAWindow) {
    for (const char* rest :
         {"", " --c-strides 1,24 --epilogue bias", " --c-strides 1,24 --epilogue bilinear --beta 2"}) {
        const auto plans =
            expect_right(std::string("--m 20 --n 24 --k 3,64 --a-strides 216,72,1 --b-strides 80,1920,1") + rest);
        EXPECT_TRUE(is_emulated() || std::ranges::any_of(plans, is_convolution, [](const Plan& plan) {
                        return plan.instance().signature().op;
                    }));
    }
}

TEST_F(ContractionCases, MoreAxesThanAPermuteHas) {
    expect_right(
        "--dtype f32 --m 2,2,2,2,2,3 --n 2,2,2,2,3,2 --k 2,2,2,3,2,2 "
        "--a-strides 1,5,21,85,341,1365,2,10,42,8192,170,682 --c-strides 2,10,42,170,682,8192,1,5,21,85,1365,341");
}

TEST_F(ContractionCases, InputsMayRepeatOrOverlapThemselves) {
    expect_right("--dtype f32 --m 6,5 --n 7 --k 4,3 --a-strides 0,1,1,0 --b-strides 0,3,1");
    for (const char* d : {"0,0,0,0", "1,0,0,0", "0,1,0,3", "0,0,1,5", "1,4,0,0"}) {
        for (const char* type : {"f16", "f64"})
            expect_right(std::string("--m 4,3 --n 2,5 --k 6 --epilogue add --d0-strides ") + d + " --dtype " + type);
    }
}

TEST_F(ContractionCases, EveryKindOfTypeIsCopied) {
    for (const char* types : {"--dtype f64 --epilogue alpha --alpha -1.5", "--dtype i8", "--dtype bf16 --b-dtype i8",
                              "--dtype f32 --compute-dtype bf16", "--dtype tf32", "--dtype f8"})
        expect_right(
            std::string(
                "--m 3,8 --n 2,8 --k 4,8 --a-strides 288,9,72,1 --b-strides 8,1,128,16 --c-strides 64,1,200,8 ") +
            types);
}

}  // namespace
}  // namespace ck::test
