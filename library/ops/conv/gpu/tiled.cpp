// The host side of the tiled convolution. Its products are counted and costed as those of a GEMM are.
#include "ops/gemm/gpu/tiled.hpp"
#include "ck/kernel/conv/tiled/instance.hpp"
#include "ops/conv/gpu/launches.hpp"

namespace ck::detail::tiled {
namespace {

const CompiledGemm& kernel_of(const ConvRequest& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

bool takes_tensor(const ConvRequest& request, const ConvTensor& tensor, Role role) {
    const VectorWidths widths = kernel_of(request).config.vectors;
    return has_channel_vectors(tensor, role == Role::a ? widths.a : role == Role::b ? widths.b : widths.out);
}

Support support_conv(const ConvRequest& request) {
    const VectorWidths widths = kernel_of(request).config.vectors;
    Support support = require_channels(request.conv.a, widths.a);
    if (support) support = require_channels(request.conv.b, widths.b);
    if (support) support = require_channels(request.conv.out, widths.out);
    return support ? require_room({request.kernel, product_of(request.conv), request.device}) : support;
}

LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    LaunchSetup setup = set_up_gemm({request.kernel, product_of(request.conv), request.device}, knobs);
    const Extent tile = kernel_of(request).tile();
    const int channels = request.conv.sums_pixels() ? tile.m : tile.n;
    // Working out where each row lies costs more than the count of vectors says, and a narrow tile uses a row less.
    setup.estimated_seconds *= 1.1 + 10.0 / channels;
    setup.caveat = caveat_for_tile(request.conv, channels);
    return setup;
}

void launch_conv(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const Conv& conv = request.conv;
    const GemmGeometry product = product_of(conv);
    const Workload work = workload_of({request.kernel, product, request.device}, kernel.config.tile);
    const ConvParams params{.walk = ConvWalk(conv),
                            .a = conv.a,
                            .b = conv.b,
                            .output = gpu::output_of(conv),
                            .m = static_cast<int>(product.m),
                            .n = static_cast<int>(product.n),
                            .k = static_cast<int>(product.k),
                            .order = order_of(product, kernel.tile(), setup.knobs.tile_band),
                            .split = WorkSplit::from(setup.knobs, work.tiles, work.steps),
                            .slots = workspace};
    gpu::launch(kernel.multiply, request.device, setup.workers, &params, stream);
    gpu::launch_reduction(kernel.reduce, conv, request.device, {workspace, kernel.tile(), params.order, params.split},
                          stream);
}

constexpr ConvFamily conv_rules{takes_tensor, 1, support_conv, set_up_conv, launch_conv, gpu::copy_layouts};

}  // namespace

constinit KernelFamily conv_family = with_staging<conv_rules>("tiled");

}  // namespace ck::detail::tiled
