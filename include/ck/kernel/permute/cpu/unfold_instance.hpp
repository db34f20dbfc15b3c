// What im2col and col2im on the CPU tell the library of each kernel. Their host side is
// library/ops/permute/cpu/unfold.cpp.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/permute/unfold_spec.hpp"

#define CK_KERNEL_FILE "ck/kernel/permute/cpu/unfold_kernel.inl"
#define CK_KERNEL_SET UnfoldKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledUnfold {
    int width;
    void (*run)(const BoundUnfold&, const PixelRun&);
};

CK_API extern KernelFamily unfold_family;

template <class Spec>
struct UnfoldInstance {
    using Kernel = typename UnfoldKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledUnfold kernel{Kernel::width, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(unfold_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
