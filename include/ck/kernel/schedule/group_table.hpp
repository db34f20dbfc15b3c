// The descriptions of a grouped problem's products, which its one kernel reads from the workspace.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail::gpu {

/// `Group` has `first_tile`, its place in the numbering of all tiles.
template <class Group>
CK_DEVICE const Group& group_of(const Group* groups, int count, int tile) {
    int first = 0;
    for (int length = count; length > 1; length -= length / 2) {
        if (as_global(groups)[first + length / 2].first_tile <= tile) first += length / 2;
    }
    return as_global(groups)[first];
}

template <class Group>
struct GroupTable {
    Group only;  // if the problem is not grouped, so that the common case reads nothing but kernel arguments
    const Group* groups;
    int count;  // 0 if the problem is not grouped

    /// Returns read(the group that holds this tile).
    template <class Read>
    CK_DEVICE auto with_group_of(int tile, Read read) const {
        if (count == 0) return read(only);
        return read(group_of(groups, count, tile));
    }
};

}  // namespace ck::detail::gpu
