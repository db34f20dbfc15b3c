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
    static const std::string own_name(name), targets = targets_like(prefix);
    static const std::string id = [&] {
        std::string words = text(to_string(Spec::signature), "_", family, "_", name);
        std::replace_if(
            words.begin(), words.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
        return words;
    }();
    static const InstanceRecord record = [] {
        InstanceRecord copy = Family<Spec>::record;
        copy.label = {id.c_str(), own_name.c_str(), "", targets.c_str()};
        return copy;
    }();
    return Instance(record);
}

}  // namespace ck::detail::custom
