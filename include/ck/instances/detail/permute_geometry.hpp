// A permute problem as kernels see it.
#pragma once

#include "ck/instances/permute.hpp"

namespace ck::detail {

struct PermuteAxis {
    std::int64_t length = 1;
    std::int64_t in_stride = 1, out_stride = 1;
};

using PermuteAxes = SmallList<PermuteAxis, max_permute_rank>;

struct PermuteGeometry : ProblemData {
    /// The output's fastest comes first. Those of length 1 are gone, and neighbours in both tensors are merged.
    PermuteAxes axes;
    double count = 0;
    PermuteShape shape;  // as the caller sees it
};

}  // namespace ck::detail
