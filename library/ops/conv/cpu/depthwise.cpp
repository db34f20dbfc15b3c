// The host side of depthwise convolution on the CPU.
#include "ck/kernel/conv/cpu/depthwise_instance.hpp"
#include "ops/conv/cpu/layout_copy.hpp"

namespace ck::detail::cpu {
namespace {

const CompiledDepthwise& depthwise_kernel_of(const ConvRequest& request) {
    return *static_cast<const CompiledDepthwise*>(request.kernel);
}

bool takes_joined_groups(const ConvRequest& request, const ConvTensor& tensor, Role) {
    return tensor.is_filter || request.conv.groups == 1 || tensor.strides.group == 1;
}

Support support_depthwise(const ConvRequest& request) {
    const Conv& conv = request.conv;
    if (conv.a.channels != 1 || conv.b.channels != 1 || conv.out.channels != 1)
        return refuse("a group has ", conv.source().channels, " and ", conv.target().channels,
                      " channels but must have one; use another family");
    if (conv.filter().pixels() <= DepthwiseJob::max_taps && conv.groups <= 1 << 20 && count_phases(conv) <= 1 << 10)
        return {};
    return refuse("it takes at most 1024 taps, 1024 phases and 2^20 groups; use another family");
}

LaunchSetup set_up_depthwise(const ConvRequest& request, const Knobs&) {
    const DepthwiseJob job{request.conv};
    const double taps = double(job.conv.target().images) * job.walk.cells_per_image() * job.conv.filter().pixels();
    return {.workspace_bytes = sizeof(float) * job.floats * (job.conv.sums_pixels() ? depthwise_parts : 1),
            .estimated_seconds = taps * (4 + ceil_div(job.conv.groups, depthwise_kernel_of(request).width)) /
                                 (request.device.clock_hz * request.device.compute_units)};
}

void launch_depthwise(const ConvRequest& request, const LaunchSetup&, std::byte* workspace, hipStream_t) {
    const DepthwiseJob job{request.conv};
    auto* const taps = reinterpret_cast<float*>(workspace);
    std::fill_n(taps, std::int64_t{job.floats} * (job.conv.sums_pixels() ? depthwise_parts : 1), 0.0F);
    depthwise_kernel_of(request).run(job, taps);
}

constexpr ConvFamily depthwise_rules{takes_joined_groups, 1,          support_depthwise, set_up_depthwise,
                                     launch_depthwise,    copy_layouts};

}  // namespace

constinit KernelFamily depthwise_family = with_staging<depthwise_rules>("depthwise");

}  // namespace ck::detail::cpu
