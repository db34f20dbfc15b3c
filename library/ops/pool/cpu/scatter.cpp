// The host side of the scatter on the CPU.
#include "ck/kernel/pool/cpu/scatter.hpp"
#include "ops/pixel_runs.hpp"
#include "ops/pool/requests.hpp"

namespace ck::detail::cpu {
namespace {

LaunchSetup set_up_scatter(const Request& request, const Knobs&) {
    return {.workspace_bytes = scatter_of(request).x_count * sizeof(float),
            .estimated_seconds = estimate_seconds(request, double(scatter_of(request).y_count))};
}

void launch_scatter(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    static_cast<const CompiledScatter*>(request.kernel)
        ->run(scatter_of(request), arguments, is_worth_threads(request.problem));
}

}  // namespace

constinit KernelFamily scatter_family{"cpu", accept_all, set_up_scatter, launch_scatter};

}  // namespace ck::detail::cpu
