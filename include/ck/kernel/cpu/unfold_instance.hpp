// The host side of im2col and col2im on the CPU.
#pragma once

#include "ck/kernel/cpu/image_rows.hpp"
#include "ck/kernel/unfold_spec.hpp"

#define CK_KERNEL_FILE "ck/kernel/cpu/unfold_kernel.inl"
#define CK_KERNEL_SET UnfoldKernels
#include "ck/kernel/cpu/each_instruction_set.inl"

namespace ck::detail::cpu {

struct CompiledUnfold {
    int width;
    void (*run)(const BoundUnfold&, const PixelRun&);
};

inline LaunchSetup set_up_unfold(const Request& request, const Knobs&) {
    const int width = static_cast<const CompiledUnfold*>(request.kernel)->width;
    return {.estimated_seconds = estimate_seconds(request, double(request.problem.a.bytes) / width)};
}

inline void launch_unfold(const Request& request, const LaunchSetup&, const Arguments& arguments, hipStream_t) {
    const UnfoldGeometry& unfold = unfold_of(request);
    const BoundUnfold bound(unfold, arguments);
    const Point pixels = unfold.signature.op == Operator::im2col ? bound.walk.outputs() : bound.walk.inputs();
    for_each_pixel_run(is_worth_threads(unfold), unfold.groups * unfold.n, pixels, [&](const PixelRun& run) {
        static_cast<const CompiledUnfold*>(request.kernel)->run(bound, run);
    });
}

inline constexpr KernelFamily unfold_family{"cpu", accept_all, set_up_unfold, launch_unfold};

template <class Spec>
struct UnfoldInstance {
    using Kernel = typename UnfoldKernels<Spec::config.isa>::template Kernel<Spec>;
    static constexpr CompiledUnfold kernel{Kernel::width, Kernel::run};
    static constexpr InstanceRecord record =
        make_record<Spec>(unfold_family, &kernel, static_cast<int>(Spec::config.isa));
};

}  // namespace ck::detail::cpu
