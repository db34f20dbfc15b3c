// The problem of a request, as the pooling families see it.
#pragma once

#include "ck/kernel/pool/spec.hpp"

namespace ck::detail {

inline const PoolGeometry& pool_of(const Request& request) { return static_cast<const PoolGeometry&>(request.problem); }
inline const ScatterShape& scatter_of(const Request& request) {
    return static_cast<const ScatterGeometry&>(request.problem).shape;
}

inline DataType index_type(const Signature& signature) {
    return has_pixel_indices(signature) ? DataType::i64 : DataType::i32;
}
inline int index_bytes(const PoolGeometry& pool) { return size_of(index_type(pool.signature)); }

/// LaunchSetup::caveat of a kernel whose lanes are neighbouring channels.
inline const char* caveat_for_channel_lanes(const PoolGeometry& pool) {
    return pool.x.c > 1 || pool.y.c > 1
               ? "it is a slow, generic fallback here: its kernel is made for channels-last tensors"
               : "";
}

}  // namespace ck::detail
