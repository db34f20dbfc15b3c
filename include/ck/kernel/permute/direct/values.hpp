// What the GPU permute kernels share.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/core/pack.hpp"
#include "ck/kernel/permute/spec.hpp"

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

}  // namespace ck::detail::direct
