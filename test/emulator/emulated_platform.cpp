#include <map>

#include "support/platform.hpp"

namespace ck::detail::generated {
void visit_emulated(RecordSink sink, void* context);
}

namespace ck::test {
namespace {

/// With few compute units, small problems have partial waves and are split as large ones are on hardware.
const Device& emulated_device(const std::string& target) {
    static std::map<std::string, Device> devices;
    const Device device{.name = "emulated " + target,
                        .targets = {target},
                        .compute_units = 3,
                        .clock_hz = 1e9,
                        .memory_bytes_per_second = 1e11,
                        .shared_memory_bytes = std::size_t{target == "gfx950"          ? 160U
                                                           : target.starts_with("gfx") ? 64U
                                                                                       : 227U}
                                               << 10};
    return devices.try_emplace(target, device).first->second;
}

}  // namespace

std::vector<Instance> instances_under_test() {
    std::vector<Instance> instances;
    const auto collect = [](void* list, const detail::InstanceRecord* records, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) static_cast<std::vector<Instance>*>(list)->emplace_back(records[i]);
    };
    detail::generated::visit_emulated(collect, &instances);
    return instances;
}

const std::vector<Candidate>& candidates() {
    static const std::vector<Candidate> all = [] {
        std::vector<Candidate> found;
        for (const Instance instance : instances_under_test())
            found.push_back({instance, &emulated_device(instance.targets().front())});
        return found;
    }();
    return all;
}

bool is_emulated() { return true; }

}  // namespace ck::test
