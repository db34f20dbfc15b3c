// The host side of im2col and col2im on the CPU.
#include "ck/kernel/permute/cpu/unfold_instance.hpp"
#include "ops/permute/requests.hpp"
#include "ops/pixel_runs.hpp"

namespace ck::detail::cpu {
namespace {

LaunchSetup set_up_unfold(const Request& request, const Knobs&) {
    const int width = static_cast<const CompiledUnfold*>(request.kernel)->width;
    return {.estimated_seconds = estimate_seconds(request, double(request.problem.tensor(Slot::a).bytes) / width)};
}

void launch_unfold(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const BoundUnfold bound(unfold, arguments);
    const Spatial pixels = unfold.signature.op == Operator::im2col ? bound.walk.outputs() : bound.walk.inputs();
    for_each_pixel_run(is_worth_threads(unfold), unfold.groups * unfold.n, pixels, [&](const PixelRun& run) {
        static_cast<const CompiledUnfold*>(request.kernel)->run(bound, run);
    });
}

}  // namespace

constinit KernelFamily unfold_family{"cpu", accept_all, set_up_unfold, launch_unfold};

}  // namespace ck::detail::cpu
