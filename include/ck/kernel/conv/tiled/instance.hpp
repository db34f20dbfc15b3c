// What the tiled convolution tells the library of each kernel. Its host side is library/ops/conv/gpu/tiled.cpp.
#pragma once

#include "ck/kernel/conv/tiled/kernel.hpp"
#include "ck/kernel/gemm/tiled/instance.hpp"

namespace ck::detail::tiled {

CK_API extern KernelFamily conv_family;

template <class Spec>
struct ConvInstance {
    static constexpr CompiledGemm kernel =
        compiled<Spec, ConvKernel<Spec>, gpu::ConvReduceKernel<typename Spec::Output>>(0.25);
    static constexpr InstanceRecord record = make_record<Spec>(conv_family, &kernel, demands_of(Spec::config));
};

}  // namespace ck::detail::tiled
