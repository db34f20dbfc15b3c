// The second pass of a split, for a grouped problem.
#pragma once

#include "ck/kernel/gemm/hopper/matrix_feed.hpp"
#include "ck/kernel/gemm/reduce_slots.hpp"

namespace ck::detail::hopper {

struct GroupReduceParams : gpu::ReduceGrid {
    const GemmGroup* groups;
    int count;
    Interleaving interleaving;
};

template <class Output>
struct GroupReduceKernel : gpu::ReduceKernel<Output> {
    using Params = GroupReduceParams;

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        // An earlier kernel writes the table.
        gpu::wait_for_previous_kernel();
        const int tile = params.interleaving[params.own_tile()];
        const GemmGroup& group = gpu::group_of(params.groups, params.count, tile);
        gpu::ReduceKernel<Output>::finish_tile(params, group.order[tile - group.first_tile], group.output, group.m,
                                               group.n, shared);
    }
};

}  // namespace ck::detail::hopper
