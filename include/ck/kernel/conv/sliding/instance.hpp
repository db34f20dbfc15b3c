// What the sliding kernels tell the library of themselves. Their host side is library/ops/conv/gpu/sliding.cpp.
#pragma once

#include "ck/kernel/conv/sliding/convolve.hpp"
#include "ck/kernel/conv/sliding/correlate.hpp"

namespace ck::detail::sliding {

template <class Spec>
struct SlidingInstance {
    static constexpr CompiledSliding kernel = [] {
        if constexpr (Spec::sums_pixels) {
            return CompiledSliding{Spec::config, gpu::handle_of<CorrelateKernel<Spec>>,
                                   gpu::handle_of<gpu::ConvReduceKernel<typename Spec::Output>>};
        } else {
            return CompiledSliding{Spec::config, gpu::handle_of<ConvolveKernel<Spec>>, {}};
        }
    }();
    static constexpr InstanceRecord record = make_record<Spec>(conv_family, &kernel, 450);
};

}  // namespace ck::detail::sliding
