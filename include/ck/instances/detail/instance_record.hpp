// The constant that each compiled kernel contributes to the registry.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "ck/instances/arguments.hpp"
#include "ck/instances/instance.hpp"

namespace ck::detail {

/// A question put to a kernel family. The instance serves the problem's signature, and the problem is not empty.
struct Request {
    const void* kernel;  // InstanceRecord::kernel
    const ProblemData& problem;
    const Device& device;
    /// If the kernel runs fusions. During a launch they have its values, and take the place of its epilogue.
    std::optional<FusedSteps> steps{};
};

/// What an instance works out once for a problem and reuses in every launch.
struct LaunchSetup {
    std::size_t workspace_bytes = 0;
    double estimated_seconds = 0;  // only good for ranking
    int workers = 0;               // threads, blocks or clusters
    struct {
        int rows = 0, columns = 0;
    } block{};                 // of the output, if the family sizes it at run time
    std::array<int, 8> box{};  // the sides of a permute's tile
    Knobs knobs{0, 1, 0};
    const char* caveat = "";
    int route = 0;  // of an operator that has several ways to use another's instance
};

/// Throws an Error that names a knob whose value has no meaning.
CK_API void validate(const Knobs& knobs);

/// The host side of a kernel family. It lives in library/ops, so an instance adds only its kernel to a build, and
/// changing a rule or a cost model recompiles no kernel. None is declared const, since clang would then copy it to
/// the device.
struct KernelFamily {
    const char* name;
    Support (*support)(const Request&);
    LaunchSetup (*set_up)(const Request&, const Knobs&);
    void (*launch)(const Request&, const LaunchSetup&, const Arguments&, hipStream_t);
};

/// How an instance is known. The generator derives all of it from a table line.
struct InstanceLabel {
    const char* id;
    const char* name;
    const char* parameters = "";  // name=value, separated by spaces
    const char* targets = "";     // separated by spaces
};

struct InstanceRecord {
    InstanceLabel label;
    Signature signature;
    bool epilogue_has_parameters;
    bool runs_fusions;
    int demands;  // how much it asks of problem and device; the registry lists the least demanding first
    const KernelFamily* family;
    const void* kernel;  // the family's own description of this kernel
};

/// `Spec` gives the label, the signature and the epilogue type.
template <class Spec>
constexpr InstanceRecord make_record(const KernelFamily& family, const void* kernel, int demands) {
    constexpr bool runs_fusions = std::is_same_v<typename Spec::Epilogue, FusedSteps>;
    constexpr bool has_parameters = !std::is_empty_v<typename Spec::Epilogue> && !runs_fusions;
    return {Spec::label, Spec::signature, has_parameters, runs_fusions, demands, &family, kernel};
}

/// Receives the records of an operator library, a shard at a time.
using RecordSink = void (*)(void* context, const InstanceRecord* records, std::size_t count);

template <class... Parts>
Support refuse(const Parts&... parts) {
    return Support(text(parts...));
}

}  // namespace ck::detail
