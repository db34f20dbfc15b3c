// What CPU pooling in two passes tells the library of each kernel. Its host side is library/ops/pool/cpu/separable.cpp.
#pragma once

#include <array>

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/pool/spec.hpp"

namespace ck::detail::cpu {

/// What lies between the passes is on the stack.
inline constexpr int separable_line_floats = 16 << 10;

/// Rows are dense. In a channels-first tensor, each channel counts as an image.
struct SeparablePool {
    struct Strides {
        std::int64_t row, plane, image;
    };

    BoundPool pool;
    Strides source, target;
    int channels;
};

}  // namespace ck::detail::cpu

#define CK_KERNEL_FILE "ck/kernel/pool/cpu/separable.inl"
#define CK_KERNEL_SET SeparableKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledSeparable {
    int width;
    void (*run)(const SeparablePool&, const PixelRun&);
};

CK_API extern KernelFamily separable_family;

template <class Spec>
struct SeparableInstance {
    static_assert(!Spec::has_indices && size_of(Spec::type) > 1,
                  "operations: it keeps no indices, and takes only floats");
    using Kernel = typename SeparableKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledSeparable kernel{Kernel::width, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(separable_family, &kernel, 10 + static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
