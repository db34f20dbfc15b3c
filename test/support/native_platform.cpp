#include "support/platform.hpp"

namespace ck::test {

std::vector<Instance> instances_under_test() { return all_instances(); }

const std::vector<Candidate>& candidates() {
    static const std::vector<Candidate> runnable = profiler::native_candidates(all_instances());
    return runnable;
}

bool is_emulated() { return false; }

}  // namespace ck::test
