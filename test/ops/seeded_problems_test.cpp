// What `ckProfiler selftest` does, on this platform's instances.
#include <set>

#include "support/platform.hpp"

namespace ck::test {
namespace {

/// The parameter is an operator and a kernel family.
class SeededProblems : public DeviceTest, public testing::WithParamInterface<std::string> {
public:
    static std::string group_of(Instance instance) {
        return std::string(to_string(instance.signature().op)) + "_" + std::string(instance.family());
    }

    static std::set<std::string> groups() {
        std::set<std::string> all;
        for (const Instance instance : instances_under_test()) all.insert(group_of(instance));
        return all;
    }
};

TEST_P(SeededProblems, EveryInstanceMatchesTheReference) {
    std::vector<Candidate> own = candidates();
    std::erase_if(own, [](const Candidate& candidate) { return group_of(candidate.instance) != GetParam(); });
    if (own.empty()) GTEST_SKIP() << "this device cannot run " << GetParam();
    profiler::SelfTestSettings settings{.seed = 2};
    if (CK_BACKEND_CPU && GetParam().starts_with("gemm")) settings.rounds = 3;
    if (is_emulated()) {
        settings.rounds = GetParam().starts_with("gemm") ? 1 : 8;
        settings.edge_rounds = 1;
        settings.composite_rounds = 0;
        settings.magnitude = profiler::Magnitude::tiny;
    }
    const profiler::SelfTestResult result = profiler::self_test(own, settings);
    EXPECT_EQ(result.failures, std::vector<std::string>{});
    EXPECT_GE(result.runs, std::ssize(own) * settings.rounds);
}

INSTANTIATE_TEST_SUITE_P(, SeededProblems, testing::ValuesIn(SeededProblems::groups()),
                         [](const auto& group) { return group.param; });

}  // namespace
}  // namespace ck::test
