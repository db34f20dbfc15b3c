// What the CPU permute tells the library of each kernel. Its host side is library/ops/permute/cpu/family.cpp.
#pragma once

#include <bit>
#include <tuple>

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/permute/cpu/tile.hpp"

#define CK_KERNEL_FILE "ck/kernel/permute/cpu/kernel.inl"
#define CK_KERNEL_SET PermuteKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledPermute {
    PermuteConfig config;
    int capacity;
    void (*run)(const PermuteGeometry&, int input_axis, const PermuteTile&, const FunctorBytes&);
};

CK_API extern KernelFamily permute_family;

template <class Spec>
struct PermuteInstance {
    using Kernel = typename PermuteKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledPermute kernel{Spec::config, Kernel::capacity, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(permute_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
