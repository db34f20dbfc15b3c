// An attention problem as its kernel families see it, and the choice of its grid, which they share.
#pragma once

#include "ck/kernel/attention/params.hpp"

namespace ck::detail::attention {

struct Geometry : ProblemData {
    AttentionShape shape;
    /// Without pointers, scale and grid.
    Params params;

    bool has_device_lengths() const { return shape.q_rows || shape.kv_rows || shape.has_kv_lengths; }
};

inline const Geometry& geometry_of(const Request& request) { return static_cast<const Geometry&>(request.problem); }

/// What a family tells of one of its kernels.
struct KernelCosts {
    int rows, keys;  // of a tile
    /// The works that run at once.
    int workers;
    /// For one of them: a block of keys, and all the rest.
    double block_seconds, work_seconds;
    /// A launch, and that of a second pass.
    double launch_seconds;
    /// The share of its time that a work takes if it has a compute unit to itself.
    double lone_share = 1;
};

/// Chooses how heads are packed and keys are split, and sizes the workspace for their sums.
CK_API LaunchSetup choose_grid(const Request& request, const KernelCosts& costs, const Knobs& knobs);

/// All that the kernels of a launch need.
CK_API Params bind(const Request& request, const LaunchSetup& setup, const Arguments& arguments);

inline Support require_head_sizes(const Params& params, int head, int values) {
    if (params.head_dim <= head && params.value_dim <= values) return {};
    return refuse("head_dim and value_dim are ", params.head_dim, " and ", params.value_dim, " but it takes up to ",
                  head, " and ", values, "; use a larger tile");
}

}  // namespace ck::detail::attention
