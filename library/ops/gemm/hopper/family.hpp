// What the Hopper convolution takes from the Hopper GEMM.
#pragma once

#include "ck/kernel/gemm/hopper/instance.hpp"
#include "ops/gemm/hopper/cost_model.hpp"

namespace ck::detail::hopper {

/// Nothing if the kernel has a functor of its own.
std::optional<FusionOrder> order_of_ds(const Request& request);

LaunchSetup set_up_tiles(const Fit& fit, const Request& request, const Knobs& knobs, std::size_t repacked_bytes,
                         Loads loads);

/// All but the maps of A and B.
GemmGroup describe_product(const CompiledGemm& kernel, const GemmGeometry& gemm, const OutputRef& output, int band);

}  // namespace ck::detail::hopper
