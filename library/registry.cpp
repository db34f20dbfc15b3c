#include "ck/instances/registry.hpp"

#include <algorithm>
#include <unordered_map>

#include "kernel_signature.hpp"
#include "operator_libraries.hpp"

namespace ck {
namespace {

struct SignatureHash {
    std::size_t operator()(const Signature& signature) const {
        std::size_t hash = std::hash<std::string_view>{}(signature.epilogue.view());
        for (const Operand operand : {signature.a[0], signature.b[0], signature.out}) {
            hash = (hash * 31 + static_cast<std::size_t>(operand.type)) * 31 + static_cast<std::size_t>(operand.layout);
        }
        return hash;
    }
};

/// Built on first use and never changed afterwards, so readers need no lock.
struct Registry {
    std::vector<Instance> all;
    std::unordered_map<Signature, std::vector<Instance>, SignatureHash> by_signature;
    std::unordered_map<std::string_view, Instance> by_id;

    Registry() {
        const auto collect = [](void* context, const detail::InstanceRecord* records, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) static_cast<Registry*>(context)->all.emplace_back(records[i]);
        };
        detail::generated::visit_operator_libraries(collect, this);
        std::ranges::sort(all, {}, &Instance::id);
        for (const Instance instance : all) {
            by_signature[instance.signature()].push_back(instance);
            by_id.emplace(instance.id(), instance);
        }
        for (auto& [signature, instances] : by_signature) {
            std::ranges::stable_sort(instances, {}, [](Instance instance) { return instance.record().demands; });
        }
    }
};

const Registry& registry() {
    static const Registry built;
    return built;
}

}  // namespace

std::vector<Instance> all_instances() { return registry().all; }

std::vector<Instance> find_instances(const Signature& signature) {
    const auto found = registry().by_signature.find(detail::kernel_signature(signature));
    return found == registry().by_signature.end() ? std::vector<Instance>{} : found->second;
}

std::optional<Instance> find_instance(std::string_view id) {
    const auto found = registry().by_id.find(id);
    if (found == registry().by_id.end()) return std::nullopt;
    return found->second;
}

}  // namespace ck
