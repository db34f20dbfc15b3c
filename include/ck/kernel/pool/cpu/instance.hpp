// What CPU pooling tells the library of each kernel. Its host side is library/ops/pool/cpu/family.cpp.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/pool/spec.hpp"

#define CK_KERNEL_FILE "ck/kernel/pool/cpu/kernel.inl"
#define CK_KERNEL_SET PoolKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledPool {
    int width;
    void (*run)(const BoundPool&, const PixelRun&, int channels);
};

CK_API extern KernelFamily pool_family;

template <class Spec>
struct PoolInstance {
    using Kernel = typename PoolKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledPool kernel{Kernel::width, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(pool_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
