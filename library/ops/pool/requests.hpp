// The problem of a request, as the pooling families see it.
#pragma once

#include "ck/kernel/pool/spec.hpp"

namespace ck::detail {

inline const PoolGeometry& pool_of(const Request& request) { return static_cast<const PoolGeometry&>(request.problem); }
inline const ScatterShape& scatter_of(const Request& request) {
    return static_cast<const ScatterGeometry&>(request.problem).shape;
}

}  // namespace ck::detail
