// The host side of pooling on the CPU.
#include "ck/kernel/pool/cpu/instance.hpp"
#include "ops/pixel_runs.hpp"
#include "ops/pool/requests.hpp"

namespace ck::detail::cpu {
namespace {

LaunchSetup set_up_pool(const Request& request, const Knobs&) {
    const PoolGeometry& pool = pool_of(request);
    const WindowWalk walk(pool);
    const int width = static_cast<const CompiledPool*>(request.kernel)->width;
    // The channels that do not fill a vector are moved one at a time.
    const int per_tap = pool.x.c > 1 || pool.y.c > 1 ? pool.channels : pool.channels / width + pool.channels % width;
    const double taps = double(pool.n) * walk.d.output * walk.h.output * walk.w.output * walk.tap_count();
    return {.estimated_seconds = estimate_seconds(request, taps * per_tap), .caveat = caveat_for_channel_lanes(pool)};
}

void launch_pool(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const PoolGeometry& pool = pool_of(request);
    const BoundPool bound(pool, arguments);
    const Spatial pixels = pool.signature.op == Operator::pool_fwd ? bound.walk.outputs() : bound.walk.inputs();
    for_each_pixel_run(is_worth_threads(pool), pool.n, pixels, [&](const PixelRun& run) {
        static_cast<const CompiledPool*>(request.kernel)->run(bound, run, pool.channels);
    });
}

}  // namespace

constinit KernelFamily pool_family{"cpu", accept_all, set_up_pool, launch_pool};

}  // namespace ck::detail::cpu
