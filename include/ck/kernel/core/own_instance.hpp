// Labels for the instances that a program compiles in its own file, which no table describes.
#pragma once

#include <algorithm>
#include <cctype>

#include "ck/instances.hpp"

namespace ck::detail::custom {

/// The targets of this build whose names start with `prefix`, separated by spaces.
inline std::string targets_like(std::string_view prefix) {
    std::string found;
    for (std::string_view rest = CK_TARGET_NAMES " "; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
        if (rest.starts_with(prefix)) found += text(found.empty() ? "" : " ", rest.substr(0, rest.find(' ')));
    }
    return found;
}

constexpr bool is_built_for(std::string_view prefix) {
    for (std::string_view rest = CK_TARGET_NAMES " "; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
        if (rest.starts_with(prefix)) return true;
    }
    return false;
}

/// `Family<Spec>` under an id of its signature, `family` and `name`, for the targets that start with `prefix`.
template <template <class> class Family, class Spec>
Instance labelled(std::string_view family, std::string_view name, std::string_view prefix) {
    struct Labelled {
        std::string id, name, targets;
        InstanceRecord record;
    };
    // Never destroyed, since the registry may be used while the process exits.
    static const Labelled* const own = [&] {
        auto* const made = new Labelled{text(to_string(Spec::signature), "_", family, "_", name), std::string(name),
                                        targets_like(prefix), Family<Spec>::record};
        std::replace_if(
            made->id.begin(), made->id.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
        made->record.label = {made->id.c_str(), made->name.c_str(), "", made->targets.c_str()};
        return made;
    }();
    return Instance(own->record);
}

}  // namespace ck::detail::custom
