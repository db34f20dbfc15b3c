// What the CPU kernels of attention tell the library. Their host side is in library/ops/attention/cpu.
#pragma once

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/attention/softmax.hpp"

namespace ck::detail::cpu {

/// The memory of one thread.
struct alignas(cache_line_bytes) AttentionScratch {
    /// The queries that share the work of widening a block, and its keys.
    static constexpr int rows = 192, keys = 64;
    static constexpr int max_panel = 48;

    float q[rows * max_head_dim], sums[rows * max_head_dim];
    float k[keys * max_head_dim], v[keys * max_head_dim];
    float scores[keys * max_panel];
    float maxima[rows], weights[rows];
    /// The first key that each query sees, and the end of those.
    int firsts[rows], ends[rows];
};

}  // namespace ck::detail::cpu

#define CK_KERNEL_FILE "ck/kernel/attention/cpu/kernel.inl"
#define CK_KERNEL_SET AttentionKernels
#include "ck/kernel/arch/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledAttention {
    Isa isa;
    void (*attend)(const attention::Params&, const attention::Work&, AttentionScratch&);
    void (*merge)(const attention::Params&, int row);
};

template <DataType Type>
void merge_attention_row(const attention::Params& params, int number) {
    using attention::Merged;
    const attention::MergedRow row(params, number / params.grid.rows(), number % params.grid.rows());
    for (int column = 0; row.exists() && column < params.value_dim; column += Merged::columns)
        Merged::of_splits(params, row, column, 0, 1).write<Type>(params, row.work.queries, row.query, column);
}

CK_API extern KernelFamily attention_family;

template <class Spec>
struct AttentionInstance {
    static constexpr CompiledAttention kernel{Spec::config.isa,
                                              AttentionKernels<Spec::config.isa>::template attend<Spec::type>,
                                              merge_attention_row<Spec::type>};
    static constexpr InstanceRecord record =
        make_record<Spec>(attention_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
