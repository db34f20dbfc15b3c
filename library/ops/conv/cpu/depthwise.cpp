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
    const int sources = conv.source().channels, targets = conv.target().channels;
    if (std::int64_t{sources} * targets > max_channel_pairs)
        return refuse("a group has ", sources, " x ", targets, " channels but it takes ", max_channel_pairs,
                      " in all; use another family");
    if (conv.filter().pixels() * sources <= DepthwiseJob::max_taps && conv.groups <= 1 << 20 &&
        count_phases(conv) <= 1 << 10)
        return {};
    return refuse("it takes at most 1024 taps times channels, 1024 phases and 2^20 groups; use another family");
}

LaunchSetup set_up_depthwise(const ConvRequest& request, const Knobs&) {
    const Conv& conv = request.conv;
    const DepthwiseJob job{conv};
    const int width = depthwise_kernel_of(request).width;
    const double products = double(conv.target().images) * job.walk.cells_per_image() * job.taps *
                            conv.source().channels * conv.target().channels;
    // Fewer groups than a vector holds are read one by one.
    const double cycles = conv.groups < width ? 10 + conv.groups : 0.3 + ceil_div(conv.groups, width);
    return {.workspace_bytes = sizeof(float) * job.floats * job.parts,
            .estimated_seconds = products * cycles / (request.device.clock_hz * request.device.compute_units)};
}

void launch_depthwise(const ConvRequest& request, const LaunchSetup&, std::byte* workspace, hipStream_t) {
    const DepthwiseJob job{request.conv};
    auto* const weights = reinterpret_cast<float*>(workspace);
    std::fill_n(weights, job.floats * job.parts, 0.0F);
    depthwise_kernel_of(request).run(job, weights);
}

constexpr ConvFamily depthwise_rules{
    takes_joined_groups, 1,       support_depthwise, set_up_depthwise, launch_depthwise,
    copy_layouts,        nullptr, Innermost::groups};

}  // namespace

constinit KernelFamily depthwise_family = with_staging<depthwise_rules>("depthwise");

}  // namespace ck::detail::cpu
