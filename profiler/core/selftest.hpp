// Proves instances on seeded problems that they accept, and on the hardest such problems that they still accept.
#pragma once

#include <span>

#include "ck/instances.hpp"
#include "core/dice.hpp"

namespace ck::profiler {

/// An instance and a device that can run its code.
struct Candidate {
    Instance instance;
    const Device* device;
};

/// Those of the instances that the current device can run.
std::vector<Candidate> native_candidates(const std::vector<Instance>& instances);

struct SelfTestSettings {
    std::int64_t seed = 1;
    /// For each instance: problems as they are drawn, and how many of those it also runs pushed to its edge.
    int rounds = 8;
    int edge_rounds = 3;
    /// Small problems of each operator that runs on the instances of others, for those that accept any.
    int composite_rounds = 2;
    /// With `large`, one round of each instance is, and the others are small.
    Magnitude magnitude = CK_BACKEND_CPU ? Magnitude::small : Magnitude::large;
};

struct SelfTestResult {
    int runs = 0;
    /// Runs on a problem that one more turn of some dial would make the instance refuse.
    int runs_at_an_edge = 0;
    /// A line for each instance that was wrong, or never ran.
    std::vector<std::string> failures;
};

/// Throws an Error, which names the instance and the problem, if the device fails.
SelfTestResult self_test(std::span<const Candidate> candidates, const SelfTestSettings& settings);

}  // namespace ck::profiler
