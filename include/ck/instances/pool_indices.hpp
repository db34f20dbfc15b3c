// The indices of max pooling in PyTorch's form.
#pragma once

#include "ck/instances/pool.hpp"

namespace ck {

/// For a signature that has indices. Each is then an i64 that numbers the winner's pixel within its own image and
/// channel, with W running fastest. x must be packed, channels-last or channels-first.
constexpr Signature with_pixel_indices(Signature signature) {
    signature.b_functor = "pixel";
    return signature;
}

constexpr bool has_pixel_indices(const Signature& signature) { return signature.b_functor == "pixel"; }

}  // namespace ck
