// The backward pass of max pooling without its geometry, on the CPU.
#pragma once

#include <omp.h>

#include "ck/kernel/cpu/image_rows.hpp"
#include "ck/kernel/pool_spec.hpp"

namespace ck::detail::cpu {

inline LaunchSetup set_up_scatter(const Request& request, const Knobs&) {
    return {.workspace_bytes = scatter_of(request).x_count * sizeof(float),
            .estimated_seconds = estimate_seconds(request, double(scatter_of(request).y_count))};
}

/// Each thread owns a part of x and reads all the indices, so the order of additions is fixed.
template <class Spec>
void launch_scatter(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const ScatterShape& shape = scatter_of(request);
    const auto* const y = static_cast<const typename Spec::Element*>(arguments.a);
    const auto* const indices = static_cast<const std::int32_t*>(arguments.indices);
    auto* const x = static_cast<typename Spec::Element*>(arguments.out);
    auto* const sums = static_cast<float*>(arguments.workspace.data);
#pragma omp parallel if (request.problem.out.bytes > least_threaded_bytes)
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

template <class Spec>
struct ScatterInstance {
    static constexpr InstanceRecord record =
        make_record<Spec>({"cpu", accept_all, set_up_scatter, launch_scatter<Spec>}, nullptr, 0);
};

}  // namespace ck::detail::cpu
