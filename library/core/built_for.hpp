#pragma once

#include <algorithm>
#include <string_view>

#include "ck/instances/detail/instance_record.hpp"

namespace ck::detail {

/// Every pick asks this of every instance, so it allocates nothing.
inline bool is_built_for(const InstanceRecord& record, const Device& device) {
    for (std::string_view rest = record.label.targets; !rest.empty();) {
        const std::string_view target = rest.substr(0, rest.find(' '));
        if (std::ranges::find(device.targets, target) != device.targets.end()) return true;
        rest.remove_prefix(std::min(target.size() + 1, rest.size()));
    }
    return false;
}

}  // namespace ck::detail
