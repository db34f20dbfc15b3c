// The library inside someone else's process, which is test/host/host_program.cpp.
#include "support/command_line.hpp"

namespace ck::test {
namespace {

class HostProcess : public Profiling {
protected:
    /// glibc then overwrites what is freed, and checks its heap.
    std::string output_of(const std::string& scene, const std::string& settings = "") const {
        const Outcome outcome = shell(fmt::format("MALLOC_PERTURB_=165 {} ck_host_program {}", settings, scene));
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        return outcome.output;
    }
};

TEST_F(HostProcess, MayFork) {
    if (!CK_BACKEND_CPU) GTEST_SKIP() << "a GPU's runtime does not work in a child";
    EXPECT_EQ(output_of("fork"), "before: right\nchild: right\nafter: right\n");
}

TEST_F(HostProcess, MayCallWhileItOrAThreadEnds) {
    EXPECT_EQ(output_of("exit"),
              "thread: right\nkey destructor: right\nmain: right\nexit handler: right\nstatic destructor: right\n");
}

TEST_F(HostProcess, MayChangeItsNumberOfThreads) {
    if (!CK_BACKEND_CPU) GTEST_SKIP() << "only the CPU back end has threads";
    EXPECT_EQ(output_of("threads"), "product: right\n1 planned, 1 started\nproduct: right\n3 planned, 3 started\n");
}

TEST_F(HostProcess, MayHaveOtherFunctionsOfTheSameNames) {
    if (CK_BACKEND_HIP) GTEST_SKIP() << "those functions are ROCm's own";
    EXPECT_EQ(output_of("", "LD_PRELOAD=" + intruder()), "main: right\n");
}

TEST_F(HostProcess, DoesNotGrowWithEverNewGroups) {
    // Remembering them all would take over 200 MB.
    EXPECT_LT(std::stoi(output_of("groups 600")), 64);
}

}  // namespace
}  // namespace ck::test
