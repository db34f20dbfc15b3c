// The host side of convolution on the CPU's GEMM kernels.
#include "ops/gemm/cpu/family.hpp"
#include "ck/kernel/conv/cpu/instance.hpp"
#include "ops/conv/cpu/layout_copy.hpp"
#include "ops/conv/cpu/matrices.hpp"

namespace ck::detail::cpu {
namespace {

bool takes_channel_runs(const ConvRequest&, const ConvTensor& tensor, Role) { return tensor.strides.c == 1; }

Support support_conv(const ConvRequest& request) {
    return support_gemm({request.kernel, product_of(request.conv), request.device});
}

LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    LaunchSetup setup = set_up_gemm({request.kernel, product_of(request.conv), request.device}, knobs);
    // Gathering a group's windows costs about as much as multiplying them by this many channels.
    setup.caveat = caveat_for_tile(request.conv, 16);
    // Each run of channels is a call, which the model of a GEMM leaves out.
    setup.estimated_seconds *= 1 + 8.0 / request.conv.source().channels / ceil_div(request.conv.target().channels, 16);
    return setup;
}

void launch_conv(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t) {
    const GemmGeometry sizes = product_of(request.conv);
    const ConvMatrices matrices(request.conv);
    BlockList blocks(setup);
    blocks.add(sizes, matrices.product(sizes));
    compute_blocks({request.kernel, sizes, request.device}, setup, blocks, workspace);
}

constexpr ConvFamily conv_rules{takes_channel_runs, 1, support_conv, set_up_conv, launch_conv, copy_layouts};

}  // namespace

constinit KernelFamily conv_family = with_staging<conv_rules>("cpu");

}  // namespace ck::detail::cpu
