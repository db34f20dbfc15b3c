// The host side of pooling on the CPU.
#pragma once

#include "ck/kernel/cpu/image_rows.hpp"
#include "ck/kernel/pool_spec.hpp"

#define CK_KERNEL_FILE "ck/kernel/cpu/pool_kernel.inl"
#define CK_KERNEL_SET PoolKernels
#include "ck/kernel/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledPool {
    int width;
    void (*run)(const BoundPool&, const PixelRun&, int channels);
};

inline LaunchSetup set_up_pool(const Request& request, const Knobs&) {
    const PoolGeometry& pool = pool_of(request);
    const WindowWalk walk(pool);
    const int width = static_cast<const CompiledPool*>(request.kernel)->width;
    // The channels that do not fill a vector are moved one at a time.
    const int per_tap = pool.channels / width + pool.channels % width;
    const double taps = double(pool.n) * walk.d.output * walk.h.output * walk.w.output * walk.tap_count();
    return {.estimated_seconds = estimate_seconds(request, taps * per_tap)};
}

inline void launch_pool(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const PoolGeometry& pool = pool_of(request);
    const BoundPool bound(pool, arguments);
    const Point pixels = pool.signature.op == Operator::pool_fwd ? bound.walk.outputs() : bound.walk.inputs();
    for_each_pixel_run(is_worth_threads(pool), pool.n, pixels, [&](const PixelRun& run) {
        static_cast<const CompiledPool*>(request.kernel)->run(bound, run, pool.channels);
    });
}

inline constexpr KernelFamily pool_family{"cpu", accept_all, set_up_pool, launch_pool};

template <class Spec>
struct PoolInstance {
    using Kernel = typename PoolKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledPool kernel{Kernel::width, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(pool_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
