// The problem of a request, as the permute and im2col families see it.
#pragma once

#include "ck/kernel/permute/spec.hpp"
#include "ck/kernel/permute/unfold_spec.hpp"

namespace ck::detail {

inline const PermuteGeometry& permute_of(const Request& request) {
    return static_cast<const PermuteGeometry&>(request.problem);
}

inline double bytes_moved(const PermuteGeometry& permute) {
    return permute.count * (size_of(permute.signature.a[0].type) + size_of(permute.signature.out.type));
}

inline const UnfoldGeometry& unfold_of(const Request& request) {
    return static_cast<const UnfoldGeometry&>(request.problem);
}

inline Support require_pointers(const PermuteGeometry& permute, int in_width, int out_width) {
    const auto require = [](const TensorExtent& tensor, int bytes) {
        if (tensor.alignment >= bytes) return Support{};
        return refuse(tensor.name, " is aligned to ", tensor.alignment, " bytes but must be to ", bytes,
                      "; use an instance with narrower vectors");
    };
    const Support input = require(permute.tensor(Slot::a), in_width * size_of(permute.signature.a[0].type));
    return input ? require(permute.tensor(Slot::out), out_width * size_of(permute.signature.out.type)) : input;
}

}  // namespace ck::detail
