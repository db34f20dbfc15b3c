#include "ck/instances/registry.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/fused_ids.hpp"
#include "core/fusions.hpp"
#include "core/operator_info.hpp"
#include "core/operator_libraries.hpp"
#include "core/process_locks.hpp"
#include "core/registry_size.hpp"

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

auto order_in_signature(Instance instance) { return std::pair(instance.record().demands, instance.id()); }

struct Registry {
    std::unordered_map<Signature, std::vector<Instance>, SignatureHash> by_signature;
    std::map<std::string_view, Instance> by_id;

    Registry() {
        const auto collect = [](void* context, const detail::InstanceRecord* records, std::size_t count) {
            for (std::size_t i = 0; i < count; ++i) static_cast<Registry*>(context)->add(Instance(records[i]));
        };
        detail::generated::visit_operator_libraries(collect, this);
    }

    std::vector<Instance> instances_of(const Signature& signature) const {
        const auto found = by_signature.find(signature);
        return found == by_signature.end() ? std::vector<Instance>{} : found->second;
    }

    void add(Instance instance) {
        const auto [place, is_new] = by_id.emplace(instance.id(), instance);
        if (place->second != instance) detail::reject("another instance already has the id ", instance.id());
        if (!is_new) return;
        std::vector<Instance>& list = by_signature[instance.signature()];
        list.insert(std::ranges::upper_bound(list, order_in_signature(instance), {}, order_in_signature), instance);
    }
};

Registry& registry() {
    static auto* const built = new Registry;
    return *built;
}

}  // namespace

int detail::registry_size() {
    const std::shared_lock lock(process_locks().registry);
    return static_cast<int>(registry().by_id.size());
}

std::vector<Instance> all_instances() {
    const std::shared_lock lock(detail::process_locks().registry);
    std::vector<Instance> instances;
    instances.reserve(registry().by_id.size());
    for (const auto& [id, instance] : registry().by_id) instances.push_back(instance);
    return instances;
}

std::vector<Instance> find_instances(const Signature& signature) {
    std::vector<Instance> found;
    if (const detail::Composite* composite = detail::composite_of(signature)) {
        for (const Signature& inner : composite->inner_signatures(signature))
            std::ranges::copy(find_instances(inner), std::back_inserter(found));
        return found;
    }
    const std::shared_lock lock(detail::process_locks().registry);
    const Signature own = detail::kernel_signature(signature);
    const auto add = [&](const Signature& kernels, bool must_fuse) {
        const auto before = std::ssize(found);
        std::ranges::copy_if(registry().instances_of(kernels), std::back_inserter(found),
                             [&](Instance instance) { return !must_fuse || instance.runs_fusions(); });
        std::ranges::inplace_merge(found, found.begin() + before, {}, order_in_signature);
    };
    for (const std::optional<Signature>& form : {std::optional(own), detail::exact_form(own)}) {
        if (form) add(*form, false);
        if (const std::optional<Signature> plain = form ? detail::unfused(*form) : std::nullopt) add(*plain, true);
    }
    return found;
}

std::optional<Instance> find_instance(std::string_view id) {
    const std::shared_lock lock(detail::process_locks().registry);
    const auto& by_id = registry().by_id;
    if (const auto found = by_id.find(id); found != by_id.end()) return found->second;
    const std::string unfused = detail::id_without_fusion(id);
    for (const std::string& other : {unfused, detail::id_of_successor(unfused)}) {
        if (const auto found = by_id.find(other); found != by_id.end() && found->second.runs_fusions())
            return found->second;
    }
    return std::nullopt;
}

void register_instance(Instance instance) {
    const std::unique_lock lock(detail::process_locks().registry);
    registry().add(instance);
}

}  // namespace ck
