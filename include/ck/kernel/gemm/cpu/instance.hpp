// What the CPU GEMM tells the library of each kernel. Its host side is in library/ops/gemm/cpu.
#pragma once

#include "ck/kernel/arch/cpu/fuse.hpp"
#include "ck/kernel/gemm/cpu/config.hpp"

#define CK_KERNEL_FILE "ck/kernel/gemm/cpu/kernel.inl"
#define CK_KERNEL_SET GemmKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

CK_API extern KernelFamily gemm_family;

template <class Spec>
struct GemmInstance {
    using InstructionSet = GemmKernels<Spec::config.isa>;
    using Kernel = typename InstructionSet::template Kernel<Spec>;

    static constexpr CompiledGemm kernel{.config = Spec::config,
                                         .vector_bytes = InstructionSet::bytes_per_vector,
                                         .word_bytes = sizeof(typename Kernel::Word),
                                         .slice_depth = Kernel::slice_depth,
                                         .gathers = Spec::signature.op != Operator::gemm,
                                         .compute = Kernel::compute,
                                         .reduce = Kernel::reduce};
    static constexpr InstanceRecord record =
        make_record<Spec>(gemm_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
