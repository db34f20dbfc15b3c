// What the tables make of the kernels for norms, softmax and reductions.
#pragma once

#include "ck/kernel/norm/gpu/packed_rows.hpp"

namespace ck::detail::norm {

struct CompiledRows {
    Config config;
    bool has_doubles;
    gpu::KernelHandle kernel;
};

CK_API extern KernelFamily rows_family;

template <class Spec>
struct RowInstance {
    using Kernel = std::conditional_t<Spec::config.is_packed(), PackedRowKernel<Spec>, RowKernel<Spec>>;
    static constexpr CompiledRows kernel{Spec::config, sizeof(typename Batch<Spec>::Real) == 8, gpu::handle_of<Kernel>};
    static constexpr InstanceRecord record =
        make_record<Spec>(rows_family, &kernel, Spec::config.axes == 0 ? 0 : Spec::config.vector);
};

}  // namespace ck::detail::norm
