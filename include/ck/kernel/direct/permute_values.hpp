// What the GPU permute kernels share.
#pragma once

#include "ck/kernel/gpu/target.hpp"
#include "ck/kernel/pack.hpp"
#include "ck/kernel/permute_spec.hpp"

namespace ck::detail::direct {

inline constexpr int permute_threads = 256;

template <class Spec, int Width>
CK_DEVICE Pack<typename Spec::Out, Width> transformed(const Pack<typename Spec::In, Width>& values,
                                                      [[maybe_unused]] const FunctorBytes& functor) {
    if constexpr (Spec::copies) {
        return values;
    } else {
        return round_to_pack<Spec::out_type, Width>([&](int i) {
            float result = 0;
            functor.as<typename Spec::Epilogue>()(result, widen(values[i]));
            return result;
        });
    }
}

inline Support require_pointers(const PermuteGeometry& permute, int in_width, int out_width) {
    const auto require = [](const TensorExtent& tensor, int bytes) {
        if (tensor.alignment >= bytes) return Support{};
        return refuse(tensor.name, " is aligned to ", tensor.alignment, " bytes but must be to ", bytes,
                      "; use an instance with narrower vectors");
    };
    const Support input = require(permute.a, in_width * size_of(permute.signature.a[0].type));
    return input ? require(permute.out, out_width * size_of(permute.signature.out.type)) : input;
}

}  // namespace ck::detail::direct
