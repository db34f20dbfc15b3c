// What the CPU kernels of norms, softmax, reductions and elementwise operators tell the library. Their host sides are
// in library/ops/norm/cpu.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/norm/elementwise.hpp"

namespace ck::detail::cpu {

/// The most elements that are converted at once: of one line along a cell, or of a few lines across cells.
inline constexpr int staged_length = 2048, staged_lines = 4, tile_cells = staged_length / staged_lines;

}  // namespace ck::detail::cpu

#define CK_KERNEL_FILE "ck/kernel/norm/cpu/kernels.inl"
#define CK_KERNEL_SET NormKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledRows {
    Isa isa;
    bool has_doubles;
    void (*run)(const norm::Params&, bool is_across, int worker, int segment);
};

struct CompiledElementwise {
    Isa isa;
    /// Up to tile_cells elements along the first axis.
    void (*run)(const norm::ElementwiseParams&, const norm::Offsets& place, int count);
};

CK_API extern KernelFamily rows_family, elementwise_family;

template <class Spec>
struct RowInstance {
    static constexpr Isa isa = Spec::config.isa;
    using Real = typename Spec::template Real<isa == Isa::portable>;
    static constexpr CompiledRows kernel{isa, sizeof(Real) == 8,
                                         NormKernels<isa>::template run_rows<Spec::kind, Real, Spec::type>};
    static constexpr InstanceRecord record = make_record<Spec>(rows_family, &kernel, static_cast<int>(isa));
};

template <class Spec>
struct ElementwiseInstance {
    static constexpr Isa isa = Spec::config.isa;
    static constexpr CompiledElementwise kernel{isa, NormKernels<isa>::template run_elementwise<Spec::type>};
    static constexpr InstanceRecord record = make_record<Spec>(elementwise_family, &kernel, static_cast<int>(isa));
};

}  // namespace ck::detail::cpu
