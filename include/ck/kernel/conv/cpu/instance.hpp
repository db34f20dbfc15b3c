// Convolution on the CPU: the GEMM's kernels, which pack their operands from the tensors as they lie.
#pragma once

#include "ck/kernel/conv/spec.hpp"
#include "ck/kernel/gemm/cpu/instance.hpp"

namespace ck::detail::cpu {

CK_API extern KernelFamily conv_family;
CK_API extern KernelFamily planar_family;

template <class Spec>
struct ConvInstance {
    static_assert(Spec::config.method == Method::packed, "method: a convolution is always packed");
    static constexpr InstanceRecord record =
        make_record<Spec>(conv_family, &GemmInstance<Spec>::kernel, static_cast<int>(Spec::config.isa));
};

/// For NCHW. A row of the result is a channel, so the filter is A, and each operand lies the other way round.
template <class Spec>
struct PlanarInstance {
    struct Product : Spec {
        static constexpr bool a_k_major = !Spec::has_phases, b_k_major = Spec::sums_pixels;
        using A = Matrix<Spec::A::type, a_k_major ? Layout::row : Layout::col>;
        using B = Matrix<Spec::A::type, b_k_major ? Layout::col : Layout::row>;
    };
    static_assert(Spec::A::compute == Spec::A::type && Spec::B::compute == Spec::A::type &&
                      Spec::B::type == Spec::A::type,
                  "types: A and B must have one type");
    static_assert(Spec::Output::is_plain || Spec::Output::runs_fusions, "epilogues: it runs only fusions");
    static constexpr InstanceRecord record =
        make_record<Spec>(planar_family, &GemmInstance<Product>::kernel, 50 + static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
