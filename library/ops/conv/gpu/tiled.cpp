// The host side of the tiled convolution. Its products are counted and costed as those of a GEMM are.
#include "ops/gemm/gpu/tiled.hpp"
#include "ck/kernel/conv/tiled/instance.hpp"
#include "ops/conv/gpu/launches.hpp"

namespace ck::detail::tiled {
namespace {

const CompiledGemm& kernel_of(const ConvRequest& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

/// The distance between the rows of an operand that is read as a matrix: the filters of w, or the pixels of y. Nothing
/// unless the taps of a filter are packed, or the pixels evenly spaced.
std::optional<std::int64_t> matrix_ld_of(const ConvTensor& tensor) {
    const ImageStrides& strides = tensor.strides;
    const std::pair<int, std::int64_t> axes[] = {{tensor.lengths[2], strides.spatial[2]},
                                                 {tensor.lengths[1], strides.spatial[1]},
                                                 {tensor.lengths[0], strides.spatial[0]},
                                                 {tensor.is_filter ? 1 : tensor.images, strides.n}};
    std::int64_t pixels = 1, pitch = tensor.channels;
    for (const auto& [length, stride] : axes) {
        if (length > 1 && pixels == 1 && !tensor.is_filter) pitch = stride;
        if (length > 1 && stride != pixels * pitch) return std::nullopt;
        pixels *= length;
    }
    return tensor.is_filter ? strides.n : pitch;
}

bool takes_tensor(const ConvRequest& request, const ConvTensor& tensor, Role role) {
    const Config& config = kernel_of(request).config;
    if (has_short_offsets(config) && role != Role::result && is_matrix(request.conv.op, role == Role::a) &&
        !matrix_ld_of(tensor))
        return false;
    const VectorWidths widths = config.vectors;
    return has_channel_vectors(tensor, role == Role::a ? widths.a : role == Role::b ? widths.b : widths.out);
}

Support require_short_offsets(const Conv& conv) {
    for (const ConvTensor* tensor : {&conv.a, &conv.b}) {
        const TensorIndex last{0,
                               tensor->images - 1,
                               {tensor->lengths[0] - 1, tensor->lengths[1] - 1, tensor->lengths[2] - 1},
                               tensor->channels - 1};
        if (offset_of(tensor->strides, last) * size_of(tensor->type) > INT_MAX)
            return refuse(
                tensor->name,
                " spans more than the 2^31 bytes that 32-bit offsets reach; use an instance with pipeline=v1");
    }
    const std::int64_t taps = std::int64_t{conv.axes[0].window} + conv.axes[1].window + conv.axes[2].window;
    if (conv.sums_pixels() || taps <= max_summed_taps) return {};
    return refuse("the filter's depth, height and width add up to ", taps, " but this instance takes at most ",
                  max_summed_taps, "; use one with pipeline=v1");
}

Support support_conv(const ConvRequest& request) {
    const VectorWidths widths = kernel_of(request).config.vectors;
    Support support = require_channels(request.conv.a, widths.a);
    if (support) support = require_channels(request.conv.b, widths.b);
    if (support) support = require_channels(request.conv.out, widths.out);
    if (support && has_short_offsets(kernel_of(request).config)) support = require_short_offsets(request.conv);
    return support ? require_room({request.kernel, product_of(request.conv), request.device}) : support;
}

LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    LaunchSetup setup = set_up_gemm({request.kernel, product_of(request.conv), request.device}, knobs);
    const Extent tile = kernel_of(request).tile();
    const int channels = request.conv.sums_pixels() ? tile.m : tile.n;
    // Working out where each row lies costs more than the count of vectors says, and a narrow tile uses a row less.
    setup.estimated_seconds *= 1.1 + (has_short_offsets(kernel_of(request).config) ? 5.0 : 10.0) / channels;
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
                            .matrix_ld = matrix_ld_of(conv.sums_pixels() ? conv.a : conv.b).value_or(0),
                            .order = order_of(product, kernel.tile(), setup.knobs.tile_band),
                            .split = WorkSplit::from(setup.knobs, work.tiles, work.steps),
                            .caches = cache_runs(kernel, request.device),
                            .slots = workspace};
    gpu::launch(kernel.multiply, request.device, setup.workers, &params, stream);
    gpu::launch_reduction(kernel.reduce, conv, request.device, {workspace, kernel.tile(), params.order, params.split},
                          stream);
}

constexpr ConvFamily conv_rules{takes_tensor, 1, support_conv, set_up_conv, launch_conv, gpu::copy_layouts};

}  // namespace

constinit KernelFamily conv_family = with_staging<conv_rules>("tiled");

}  // namespace ck::detail::tiled
