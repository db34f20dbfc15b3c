// The ways to run a contraction as one product, with copies of those tensors that the product cannot address.
#pragma once

#include "ops/contraction/copy.hpp"

namespace ck::detail::contraction {

struct Geometry;

/// The parts of a workspace start at multiples of this.
inline constexpr std::size_t scratch_alignment = 256;

/// It takes a tensor's place in the product.
struct StandIn {
    std::size_t tensor;
    std::size_t offset;  // in the scratch memory
    /// It runs before the product, or after it if this is the output.
    Copy copy;
};

struct Route {
    Problem product;
    /// With the strides of the stand-ins. Each place along them is a group of the product.
    Axes groups;
    bool exchanges_a_and_b = false;
    std::vector<StandIn> stand_ins;
    std::size_t scratch_bytes = 0;
};

struct Routes {
    /// There is one for each layout of GEMM, but for this obstacle: a limit, or a copy that the build lacks.
    std::vector<Route> all;
    std::string obstacle;
};

/// The contraction is not empty.
Routes find_routes(const Geometry& geometry);

}  // namespace ck::detail::contraction
