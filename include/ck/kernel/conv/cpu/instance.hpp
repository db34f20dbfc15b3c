// Convolution on the CPU: the GEMM's kernels, which pack their operands from the tensors as they lie.
#pragma once

#include "ck/kernel/conv/spec.hpp"
#include "ck/kernel/gemm/cpu/instance.hpp"

namespace ck::detail::cpu {

CK_API extern KernelFamily conv_family;

template <class Spec>
struct ConvInstance {
    static_assert(Spec::config.method == Method::packed, "method: a convolution is always packed");
    static constexpr InstanceRecord record =
        make_record<Spec>(conv_family, &GemmInstance<Spec>::kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
