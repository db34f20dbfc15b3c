// The host side of the scatter on a GPU.
#include "ck/kernel/pool/direct/scatter.hpp"
#include "ck/kernel/arch/launch.hpp"
#include "ops/pool/requests.hpp"

namespace ck::detail::direct {
namespace {

const CompiledScatter& scatter_kernel_of(const Request& request) {
    return *static_cast<const CompiledScatter*>(request.kernel);
}

Support support_scatter(const Request& request) {
    if (scatter_kernel_of(request).is_atomic || !scatter_of(request).indices_repeat) return {};
    return refuse("the windows overlap, so an index may come twice, but this only stores; use the atomic instance");
}

LaunchSetup set_up_scatter(const Request& request, const Knobs&) {
    const std::size_t sums = scatter_kernel_of(request).is_atomic ? scatter_of(request).x_count * sizeof(float) : 0;
    const std::size_t bytes = request.problem.tensor(Slot::a).bytes + request.problem.tensor(Slot::indices).bytes +
                              2 * request.problem.tensor(Slot::out).bytes + 4 * sums;
    return {.workspace_bytes = sums,
            .estimated_seconds = 4e-6 + double(bytes) / request.device.memory_bytes_per_second};
}

void launch_scatter(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t stream) {
    const ScatterShape& shape = scatter_of(request);
    const auto launch = [&](ScatterPhase phase, std::int64_t count) {
        const ScatterParams params{.y = arguments.a,
                                   .indices = static_cast<const std::int32_t*>(arguments.indices),
                                   .x = arguments.out,
                                   .sums = static_cast<float*>(arguments.workspace.data),
                                   .y_count = static_cast<unsigned>(shape.y_count),
                                   .x_count = static_cast<unsigned>(shape.x_count),
                                   .phase = phase};
        const auto blocks = static_cast<int>(ceil_div(count, scatter_threads * scatter_turns));
        if (blocks > 0) gpu::launch(scatter_kernel_of(request).kernel, request.device, blocks, &params, stream);
    };
    launch(ScatterPhase::clear, shape.x_count);
    launch(ScatterPhase::spread, shape.y_count);
    if (scatter_kernel_of(request).is_atomic) launch(ScatterPhase::round, shape.x_count);
}

}  // namespace

constinit KernelFamily scatter_family{"direct", support_scatter, set_up_scatter, launch_scatter};

}  // namespace ck::detail::direct
