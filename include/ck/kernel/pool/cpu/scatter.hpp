// The backward pass of max pooling without its geometry, on the CPU.
#pragma once

#include <omp.h>

#include "ck/kernel/arch/cpu/image_rows.hpp"
#include "ck/kernel/pool/spec.hpp"

namespace ck::detail::cpu {

/// Each thread owns a part of x and reads all the indices, so the order of additions is fixed.
template <class Spec>
void scatter(const ScatterShape& shape, const Arguments& arguments, bool is_threaded) {
    const auto* const y = static_cast<const typename Spec::Element*>(arguments.a);
    const auto* const indices = static_cast<const std::int32_t*>(arguments.indices);
    auto* const x = static_cast<typename Spec::Element*>(arguments.out);
    auto* const sums = static_cast<float*>(arguments.workspace.data);
#pragma omp parallel if (is_threaded)
    {
        const std::int64_t first = shape.x_count * omp_get_thread_num() / omp_get_num_threads();
        const std::int64_t end = shape.x_count * (omp_get_thread_num() + 1) / omp_get_num_threads();
        std::fill(sums + first, sums + end, 0);
        for (std::int64_t i = 0; i < shape.y_count; ++i) {
            if (indices[i] >= first && indices[i] < end) sums[indices[i]] += static_cast<float>(widen(y[i]));
        }
        for (std::int64_t i = first; i < end; ++i) x[i] = narrow<Spec::type>(sums[i]);
    }
}

struct CompiledScatter {
    void (*run)(const ScatterShape&, const Arguments&, bool is_threaded);
};

CK_API extern KernelFamily scatter_family;

template <class Spec>
struct ScatterInstance {
    static constexpr CompiledScatter kernel{scatter<Spec>};
    static constexpr InstanceRecord record = make_record<Spec>(scatter_family, &kernel, 0);
};

}  // namespace ck::detail::cpu
