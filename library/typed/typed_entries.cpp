// What a factory lists, and the names by which programs find an entry again.
#include <algorithm>
#include <cctype>

#include "ck/instances/conv.hpp"
#include "ck/instances/detail/typed_operator.hpp"
#include "ck/instances/registry.hpp"

namespace ck::detail {

std::vector<TypedEntry> typed_entries(const Signature& signature) {
    const std::vector<Instance> instances = find_instances(signature);
    if (instances.empty()) return {};
    std::vector<TypedEntry> entries;
    entries.reserve(1 + instances.size());
    entries.emplace_back(signature);
    for (const Instance instance : instances) entries.emplace_back(signature).instance = instance;
    return entries;
}

std::string typed_name(const TypedEntry& entry) {
    if (entry.instance) {
        // One list has several layouts, and the same tiles exist for each.
        if (entry.signature.op == Operator::contraction) return std::string(entry.instance->id());
        // The list for tf32 also has the instances of f32, and the same tiles exist for both.
        const bool stands_in =
            entry.signature.a_compute == DataType::tf32 && entry.instance->signature().a_compute != DataType::tf32;
        return text(entry.instance->name(), stands_in ? "_f32" : "");
    }
    // MIOpen offers a tensor of more than 2 GiB only to entries with these words in their names.
    return is_convolution(entry.signature.op) ? "pick_Large_Tensor" : "pick";
}

std::string typed_id(const TypedEntry& entry) {
    if (entry.instance) return std::string(entry.instance->id());
    std::string id = "pick_" + to_string(entry.signature);
    std::ranges::replace_if(id, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return id;
}

}  // namespace ck::detail
