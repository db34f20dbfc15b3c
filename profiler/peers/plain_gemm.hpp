#pragma once

#include "ck/instances/gemm.hpp"
#include "core/contender.hpp"

namespace ck::profiler {

/// Yardsticks for a product that no vendor library computes: theirs of two plain rcr matrices of that size and type.
std::vector<Contender> plain_gemm_peers(DataType type, DataType out, const GemmShape& shape);

}  // namespace ck::profiler
