// The host side of the Hopper convolution. Its products are counted, costed and written as those of a GEMM are.
#include "ops/gemm/hopper/family.hpp"
#include "ck/kernel/conv/hopper/instance.hpp"
#include "ops/conv/gpu/launches.hpp"
#include "ops/conv/hopper/window_map.hpp"

namespace ck::detail::hopper {
namespace {

const CompiledGemm& kernel_of(const ConvRequest& request) { return *static_cast<const CompiledGemm*>(request.kernel); }

/// Backward for weights, whether the columns of the product can run on from one tap to the next.
bool joins_taps(const Conv& conv) { return conv.source().channels % 64 == 0; }

int taps_of(const ConvRequest& request) { return kernel_of(request).shape.config.taps; }

/// Then RowFeed loads it, and gathers nothing.
bool reads_rows(const ConvRequest& request) { return request.conv.sums_pixels() && taps_of(request) > 1; }

/// With the extra windows of conv_feed.hpp.
ConvWalk walk_of(const ConvRequest& request) {
    ConvWalk walk(request.conv);
    if (const int taps = taps_of(request), width = walk.w.cells.divisor(); taps > 1)
        walk.w.cells = FastDivisor(request.conv.sums_pixels() ? RowPieces(width, taps).steps * RowPieces::step_windows
                                                              : width + taps - 1);
    return walk;
}

/// Then the rows of the product are not those of a matrix.
bool scatters(const ConvRequest& request) {
    return count_phases(request.conv) > 1 || kernel_of(request).shape.passes > 1;
}

bool takes_tensor(const ConvRequest& request, const ConvTensor& tensor, Role role) {
    const Conv& conv = request.conv;
    const bool is_aligned = has_channel_vectors(tensor, tma_alignment / size_of(tensor.type));
    if (role == Role::result && count_phases(conv) > 1) return is_aligned;
    const std::optional<std::int64_t> pitch = pixel_pitch(tensor);
    if (!pitch || tensor.strides.c != 1) return false;
    if (role == Role::result && scatters(request)) return is_aligned;
    if (role == Role::result)
        return !tensor.is_filter || !joins_taps(conv) || tensor.pixels() == 1 || pitch == tensor.channels;
    const std::int64_t group = tensor.strides.group;
    if (!is_aligned || *pitch < tensor.channels || (tensor.images > 1 && tensor.strides.n == 0)) return false;
    if (conv.groups == 1) return true;
    if (tensor.is_filter) return tensor.images > 1 && group == tensor.images * tensor.strides.n;
    return group == round_up(tensor.channels, 8) && group * conv.groups <= *pitch;
}

/// A line for each pixel, with the channels of all groups.
MatrixGeometry pixel_matrix(const ConvTensor& images, int groups) {
    const std::int64_t lines = std::int64_t{images.images} * images.pixels();
    const std::int64_t channels = (groups - 1) * images.strides.group + images.channels;
    return {.name = images.name,
            .lines = lines,
            .line_length = channels,
            .ld = lines > 1 ? pixel_pitch(images).value() : round_up(channels, 16),
            .element_bytes = size_of(images.type)};
}

/// An entry for each tap, with a line for each K of all groups.
MatrixGeometry filter_matrices(const ConvTensor& filter, int groups) {
    return {.name = filter.name,
            .lines = std::int64_t{filter.images} * groups,
            .line_length = filter.channels,
            .ld = filter.images > 1 ? filter.strides.n
                  : groups > 1      ? filter.strides.group
                                    : filter.channels,
            .batch_stride = filter.pixels() > 1 ? pixel_pitch(filter).value() : 0,
            .element_bytes = size_of(filter.type)};
}

/// The product, with the matrices of its result if it has one phase.
GemmGeometry hopper_product(const ConvRequest& request) {
    const Conv& conv = request.conv;
    GemmGeometry product = product_of(conv, kernel_of(request).shape.depth);
    if (taps_of(request) > 1) {
        (conv.sums_pixels() ? product.k : product.m) =
            std::int64_t{conv.target().images} * walk_of(request).cells_per_image();
        product.k /= kernel_of(request).shape.passes;
    }
    const bool taps_are_entries = conv.sums_pixels() && !joins_taps(conv);
    if (taps_are_entries) {
        product.n = conv.source().channels;
        product.batch = conv.filter().pixels();
        for (MatrixGeometry* matrix : {&product.a_matrix, &product.b_matrix, &product.out_matrix})
            matrix->lines = ceil_div(matrix->lines, product.batch);
    }
    product.kernel_signature.out = {conv.out.type, Layout::row};
    if (count_phases(conv) > 1) return product;
    const auto matrix_of = [&](const ConvTensor& tensor) {
        const std::int64_t pitch = pixel_pitch(tensor).value(), ld = tensor.is_filter ? tensor.strides.n : pitch;
        return MatrixGeometry{.name = tensor.name,
                              .lines = product.m,
                              .line_length = product.n,
                              .ld = product.m > 1 ? ld : product.n,
                              .batch_stride = product.batch == 1 ? 0
                                              : taps_are_entries ? pitch
                                                                 : tensor.strides.group,
                              .element_bytes = size_of(tensor.type),
                              .alignment = tensor.alignment};
    };
    product.out_matrix = matrix_of(conv.out);
    for (const ConvTensor& d : conv.ds) {
        product.d_matrices.push_back(matrix_of(d));
        product.kernel_signature.ds.push_back({d.type, Layout::row});
    }
    return product;
}

Support require_row_of_taps(const ConvRequest& request) {
    const Conv& conv = request.conv;
    const AxisGeometry& w = conv.axes[2];
    constexpr const char* way_out = "; use an instance with taps=1";
    if (w.window != taps_of(request) || w.stride != 1 || w.dilation != 1) {
        return refuse("along W the filter is ", w.window, " with stride ", w.stride, " and dilation ", w.dilation,
                      " but must be ", taps_of(request), ", 1 and 1", way_out);
    }
    if (conv.sums_pixels() && conv.source().channels != 64)
        return refuse("a group has ", conv.source().channels, " input channels but must have 64", way_out);
    if (const int least = 2 * (w.window - 1); conv.sums_pixels() && w.output < least)
        return refuse("a row has ", w.output, " windows but must have at least ", least, way_out);
    for (const ConvTensor& d : conv.ds) {
        if (d.images * d.pixels() > 1 && pixel_pitch(d) != 0)
            return refuse(d.name, " must have one value for each channel", way_out);
    }
    if (double(conv.target().images) * conv.target().pixels() * (1.1 + 64.0 / conv.target().lengths[2]) > max_tma_side)
        return refuse("with its extra windows there would be 2^31 pixels", way_out);
    return {};
}

Support support_conv(const ConvRequest& request) {
    const CompiledGemm& kernel = kernel_of(request);
    const Conv& conv = request.conv;
    const ConvTensor& source = conv.source();
    if (source.images == 0) return refuse("N is 0 but TMA cannot describe an empty tensor; use a tiled instance");
    if (conv.groups > 1 && source.channels % kernel.shape.depth != 0) {
        return refuse("a group of ", source.name, " has ", source.channels,
                      " channels, but with several groups that must be a multiple of ", kernel.shape.depth,
                      "; use a narrow, depthwise or tiled instance");
    }
    if (Support row = taps_of(request) > 1 ? require_row_of_taps(request) : Support{}; !row) return row;
    const GemmGeometry product = hopper_product(request);
    if (larger(product.n, product.k) > max_tma_side)
        return refuse("the padded window has 2^31 elements or more; use a tiled instance");
    if (Support countable = require_countable_work({&kernel, product, request.device}, kernel.shape.cluster_tile());
        !countable)
        return countable;
    const bool is_deferred = kernel.shape.config.schedule == Schedule::deferred;
    if (scatters(request)) {
        if (count_phases(conv) > 1 && (is_deferred || kernel.has_own_functor))
            return refuse(
                "backward data with a stride cannot have the deferred schedule or an epilogue here; use another "
                "instance");
        if (Support whole = require_channels(conv.out, tma_alignment / size_of(conv.out.type)); !whole) return whole;
    } else if (is_deferred && !tma_can_store(product.out_matrix)) {
        return refuse(
            "the channels of ", conv.out.name,
            " do not start and end at multiples of 16 bytes, which the deferred schedule needs; use another schedule");
    }
    return reads_rows(request) ? Support{} : WindowBoxes(walk_of(request)).support();
}

LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    const Loads loads = reads_rows(request) || WindowBoxes(ConvWalk(request.conv)).is_identity() ? Loads::whole_boxes
                        : request.conv.sums_pixels()                                             ? Loads::windows_of_b
                                                                                                 : Loads::windows_of_a;
    const Conv& conv = request.conv;
    const GemmGeometry product = hopper_product(request);
    LaunchSetup setup = set_up_tiles(convolution_fit, {request.kernel, product, request.device, conv.steps},
                                     scatters(request) ? no_split : knobs, 0, loads);
    // The phases of a stride differ in depth, and the deepest tiles may end last.
    if (count_phases(conv) > 1) {
        const Workload work =
            workload_of({request.kernel, product, request.device}, kernel_of(request).shape.cluster_tile());
        setup.estimated_seconds *= 1 + 0.14 * setup.workers / work.tiles;
    }
    // Such rows are stored element by element.
    if (!scatters(request) && !conv.sums_pixels() && !tma_can_store(product.out_matrix))
        setup.estimated_seconds += 0.2 * bytes_of(conv.out, conv.groups) / request.device.memory_bytes_per_second;
    return setup;
}

OutputRef output_of(const ConvRequest& request, const GemmGeometry& product) {
    const Conv& conv = request.conv;
    OutputRef output{.out = {}, .ds = {}, .epilogue = conv.epilogue};
    if (count_phases(conv) > 1) return output;
    if (!scatters(request)) output.out = {conv.out.data, product.out_matrix.ld, product.out_matrix.batch_stride};
    for (std::size_t i = 0; i < conv.ds.size(); ++i)
        output.ds[i] = {conv.ds[i].data, scatters(request) ? 0 : product.d_matrices[i].ld,
                        product.d_matrices[i].batch_stride};
    set_epilogue(output, order_of_ds({request.kernel, product, request.device, conv.steps}), conv.epilogue);
    return output;
}

void launch_conv(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t stream) {
    const CompiledGemm& kernel = kernel_of(request);
    const Conv& conv = request.conv;
    const ConvTensor &source = conv.source(), &target = conv.target(), &filter = conv.filter();
    const DataType type = kernel.shape.type;
    const GemmGeometry product = hopper_product(request);
    const ConvWalk walk = walk_of(request);
    const WindowBoxes windows(walk);
    const auto source_map = [&](Box box) {
        const MatrixGeometry pixels = pixel_matrix(source, conv.groups);
        box.outer += taps_of(request) > 1 ? halo_lines : 0;
        return windows.is_identity() ? make_tensor_map(source.data, pixels, type, 1, box)
                                     : make_window_map(source, pixels, windows, type, box);
    };
    GemmGroup group = describe_product(kernel, product, output_of(request, product), setup.knobs.tile_band);
    RowPieces pieces{};
    CUtensorMap right_gradients{};
    if (reads_rows(request)) {
        pieces = RowPieces(target.lengths[2], taps_of(request));
        const Box gradients{kernel.a.box.inner, pieces.windows},
            values{kernel.b.box.inner, pieces.windows + taps_of(request) - 1};
        const MatrixGeometry target_pixels = pixel_matrix(target, conv.groups);
        group.a = make_row_map(target, target_pixels, {0, pieces.left_end}, type, gradients);
        right_gradients = make_row_map(target, target_pixels, {pieces.right_begin, target.lengths[2]}, type, gradients);
        group.b = make_row_map(source, pixel_matrix(source, conv.groups), {0, source.lengths[2]}, type, values);
        group.loaded_bytes =
            2 * (kernel.shape.config.tile.m / gradients.inner * gradients.outer + values.outer) * step_bytes;
    } else if (conv.sums_pixels()) {
        group.a = make_tensor_map(target.data, pixel_matrix(target, conv.groups), type, 1, kernel.a.box);
        group.b = source_map(kernel.b.box);
    } else {
        group.a = source_map(kernel.a.box);
        group.b =
            make_tensor_map(filter.data, filter_matrices(filter, conv.groups), type, filter.pixels(), kernel.b.box);
    }
    const ConvParams params{.groups = {group},
                            .split = WorkSplit::from(setup.knobs, group.order.count(), group.steps),
                            .slots = workspace,
                            .source_map = windows.is_identity() ? SourceMap::matrix
                                          : windows.has_depth   ? SourceMap::volumes
                                                                : SourceMap::planes,
                            .is_pointwise = windows.is_identity() && filter.pixels() == 1 && !scatters(request),
                            .source_group = static_cast<int>(source.strides.group),
                            .target_group = static_cast<int>(target.strides.group),
                            .filter_group = filter.images,
                            .taps_are_entries = conv.sums_pixels() && !joins_taps(conv),
                            .parts = FastDivisor(ceil_div(source.channels, kernel.shape.depth)),
                            .corner = {windows.axes[2].lower, windows.axes[1].lower, windows.axes[0].lower},
                            .filter_pitch = {filter.lengths[1] * filter.lengths[2], filter.lengths[2], 1},
                            .walk = walk,
                            .target = scatters(request) ? TensorRef(target) : TensorRef()};
    const int cluster_size = kernel.shape.config.cluster.size();
    // The other feeds read only its first part.
    const RowParams with_rows{params, right_gradients, pieces};
    gpu::launch(kernel.multiply, request.device, setup.workers * cluster_size, &with_rows, stream, cluster_size);
    gpu::launch_reduction(kernel.reduce, {&kernel, product, request.device}, group.output,
                          {workspace, kernel.tile(), group.order, params.split}, stream);
}

bool transposes_filter(const ConvRequest& request) {
    return request.conv.op == Operator::conv_bwd_data && kernel_of(request).b.k_major;
}

constexpr ConvFamily conv_rules{takes_tensor, tma_alignment,     support_conv,     set_up_conv,
                                launch_conv,  gpu::copy_layouts, transposes_filter};

}  // namespace

constinit KernelFamily conv_family = with_staging<conv_rules>("hopper");

}  // namespace ck::detail::hopper
