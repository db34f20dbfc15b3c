#include <algorithm>

#include "support/platform.hpp"

namespace ck::test {

std::vector<Instance> instances_under_test() { return all_instances(); }

const std::vector<Candidate>& candidates() {
    static const std::vector<Candidate> runnable = [] {
        const Device& device = current_device();
        std::vector<Candidate> found;
        for (const Instance instance : all_instances()) {
            const std::vector<std::string> targets = instance.targets();
            if (std::ranges::find_first_of(targets, device.targets) != targets.end())
                found.push_back({instance, &device});
        }
        return found;
    }();
    return runnable;
}

bool is_emulated() { return false; }

}  // namespace ck::test
