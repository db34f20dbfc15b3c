// The host side of all patch kernels: what they accept, the size of a patch, what it should cost, and the launch.
#include <cmath>
#include "ops/conv/gpu/launches.hpp"
#include "ops/conv/gpu/patch_rules.hpp"

namespace ck::detail::patch {
namespace {

const PatchRules& rules_of(const CompiledPatch& kernel) {
    return kernel.kind == Kind::depthwise ? depthwise_rules
           : kernel.kind == Kind::narrow  ? narrow_rules
                                          : narrow_weights_rules;
}

const CompiledPatch& kernel_of(const ConvRequest& request) {
    return *static_cast<const CompiledPatch*>(request.kernel);
}

/// The channels of all groups must be one aligned run.
bool takes_tensor(const ConvRequest& request, const ConvTensor& tensor, Role role) {
    const Conv& conv = request.conv;
    const bool is_source = role == (conv.sums_pixels() ? Role::b : Role::a);
    if (tensor.is_filter) return role != Role::result || gpu::with_groups_joined(conv);
    if (is_source && kernel_of(request).reads_pixels) return true;
    ConvTensor joined = tensor;
    joined.strides.group = 0;
    return has_channel_vectors(joined, 16 / size_of(tensor.type)) &&
           (conv.groups == 1 || tensor.strides.group == tensor.channels);
}

struct Layout {
    Extent cells, source;  // of a patch
    Extent patches;        // in an image
    int chunks, slices;
    int source_bytes, target_bytes;
    double seconds = INFINITY;
};

Layout lay_out(const ConvRequest& request, const ConvWalk& walk, const Method& method, Extent cells) {
    const Conv& conv = request.conv;
    const auto span = [](const ConvAxis& axis, int count) {
        return static_cast<int>(
            smaller((count - 1.0) * axis.source_step + (axis.sweep(0).taps - 1.0) * axis.tap_step + 1, 2048.0 * 16));
    };
    Layout layout{.cells = cells,
                  .source = {span(walk.h, cells.m), round_up(span(walk.w, cells.n), method.source_strip)},
                  .patches = {ceil_div(walk.h.cells.divisor(), cells.m), ceil_div(walk.w.cells.divisor(), cells.n)},
                  .chunks = ceil_div(conv.groups * conv.target().channels, method.chunk.target_channels),
                  .slices = 1,
                  .source_bytes = 0,
                  .target_bytes = 0};
    const double source_bytes = double(layout.source.size()) * method.source_pitch;
    const double target_bytes = conv.sums_pixels() ? double(cells.size()) * method.target_pitch : 0;
    if (source_bytes + target_bytes + 32 > kernel_of(request).stage_bytes()) return layout;
    layout.source_bytes = round_up(static_cast<int>(source_bytes), 16);
    layout.target_bytes = static_cast<int>(target_bytes);

    const int patches = layout.patches.size() * conv.target().images, units = request.device.compute_units;
    const double jobs = double(layout.chunks) * walk.phases();
    const int turns = ceil_div(patches, static_cast<int>(larger(units * kernel_of(request).blocks / jobs, 1.0)));
    layout.slices = ceil_div(patches, turns);
    constexpr double bytes_per_cycle = 40, patch_cycles = 150, latency_cycles = 2000;
    const double cycles = (source_bytes + target_bytes) / bytes_per_cycle + patch_cycles +
                          ceil_div(round_up(cells.m, method.band) * cells.n, method.cells_at_once) * method.cycles;
    // Two stages hide the latency, but take one turn more.
    const double turn = std::ceil(jobs * layout.slices / units) * cycles;
    layout.seconds = (kernel_of(request).stages == 1 ? turns * (turn + latency_cycles / 2)
                                                     : (turns + 0.5) * larger(turn, latency_cycles)) /
                     request.device.clock_hz;
    return layout;
}

/// The patch that should be quickest, of those that cut the images evenly.
Layout best_layout(const ConvRequest& request) {
    const ConvWalk walk(request.conv);
    const Method method = rules_of(kernel_of(request)).method(kernel_of(request).config, request.conv);
    const int rows = walk.h.cells.divisor(), strips = ceil_div(walk.w.cells.divisor(), method.strip);
    const auto next_even_cut = [](int total, int part) {
        return ceil_div(total, larger(ceil_div(total, part) - 1, 1));
    };
    Layout best = lay_out(request, walk, method, {1, method.strip});
    for (int across = 1, last = 0; across > last && across <= 4096;
         last = std::exchange(across, next_even_cut(strips, across))) {
        for (int down = 1, before = 0; down > before; before = std::exchange(down, next_even_cut(rows, down))) {
            const Layout layout = lay_out(request, walk, method, {down, across * method.strip});
            if (layout.seconds == INFINITY) break;
            if (layout.seconds < best.seconds) best = layout;
        }
    }
    return best;
}

Support support_patch(const ConvRequest& request) {
    const CompiledPatch& kernel = kernel_of(request);
    const Conv& conv = request.conv;
    if (const AxisGeometry& depth = conv.axes[0];
        depth.input > 1 || depth.output > 1 || depth.window > 1 || depth.left_pad > 0)
        return refuse("the problem has three spatial axes but a patch has two; use a tiled instance");
    if (Support room = gpu::require_shared_memory(kernel.compute, request.device); !room) return room;
    if (conv.source().images == 0) return refuse("N is 0; use a tiled instance");
    if (Support own = rules_of(kernel).support(kernel.config, conv); !own) return own;
    for (const ConvTensor* images : {&conv.target(), kernel.reads_pixels ? &conv.target() : &conv.source()}) {
        if (const int width = 16 / size_of(images->type); conv.groups * images->channels % width != 0)
            return refuse(images->name, " has ", conv.groups * images->channels,
                          " channels in all but needs a multiple of ", width, "; use a tiled instance");
    }
    if (double(count_phases(conv)) * conv.groups * conv.target().channels > 1 << 22)
        return refuse("the phases times the channels are more than 2^22; use a tiled instance");
    const Method method = rules_of(kernel).method(kernel.config, conv);
    if (lay_out(request, ConvWalk(conv), method, {1, method.strip}).seconds < INFINITY) return {};
    return refuse("the windows span more than the ", kernel.stage_bytes(), " bytes of a patch; use a tiled instance");
}

/// Backward for weights, the slot of one group and slice.
Extent slot_of(const Conv& conv) {
    return {conv.target().channels, round_up(conv.filter().pixels() * conv.source().channels, gpu::reduce_width)};
}

double activation_seconds(const Conv& conv, const Device& device) {
    if (!conv.steps || conv.steps->only_clamps) return 0;
    constexpr double slots_per_cycle = 128;
    const double values = double(conv.out.images) * conv.out.pixels() * conv.groups * conv.out.channels;
    return values * activation_cost(conv.steps->activation) /
           (slots_per_cycle * device.compute_units * device.clock_hz);
}

/// Factors and microseconds that were fitted to the times of every instance on the layers of real models, on an H100. A
/// pair is for one stage and for two.
struct Fit {
    double tensor_bytes, layout_time[2], start[2], start_per_tap;
    double overlap;  // the power for blend
};

Fit fit_of(const CompiledPatch& kernel, const Conv& conv) {
    if (kernel.kind == Kind::depthwise && conv.sums_pixels())
        return {
            .tensor_bytes = 0.76, .layout_time = {1.04, 0.5}, .start = {1.9, 5.1}, .start_per_tap = 0.38, .overlap = 2};
    if (kernel.kind == Kind::depthwise)
        return {.tensor_bytes = 0.843,
                .layout_time = {1.5, 0.965},
                .start = {0.956, 2.2},
                .start_per_tap = 0.035,
                .overlap = 2.2};
    if (conv.sums_pixels())
        return {.tensor_bytes = 0.858,
                .layout_time = {1.11, 0.915},
                .start = {2.4, 4.1},
                .start_per_tap = 0.16,
                .overlap = 1.6};
    return {
        .tensor_bytes = 1.4, .layout_time = {1.5, 1.24}, .start = {4.2, 2.5}, .start_per_tap = 0.086, .overlap = 15};
}

LaunchSetup set_up_patch(const ConvRequest& request, const Knobs&) {
    const Conv& conv = request.conv;
    const Layout layout = best_layout(request);
    const std::size_t slot_bytes =
        conv.sums_pixels() ? sizeof(float) * slot_of(conv).size() * conv.groups * layout.slices : 0;
    const CompiledPatch& kernel = kernel_of(request);
    const Fit fit = fit_of(kernel, conv);
    const double moving = (fit.tensor_bytes * bytes_moved(product_of(conv)) + 11 * double(slot_bytes)) /
                          request.device.memory_bytes_per_second;
    const double computing =
        fit.layout_time[kernel.stages - 1] * layout.seconds + activation_seconds(conv, request.device);
    const double starting = 1e-6 * (fit.start[kernel.stages - 1] + fit.start_per_tap * conv.filter().pixels());
    return {.workspace_bytes = slot_bytes,
            .estimated_seconds = starting + blend(computing, moving, fit.overlap),
            .block = {layout.cells.m, layout.cells.n}};
}

void launch_patch(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t stream) {
    const CompiledPatch& kernel = kernel_of(request);
    const Conv& conv = request.conv;
    const ConvWalk walk(conv);
    const Method method = rules_of(kernel).method(kernel.config, conv);
    const Layout layout = lay_out(request, walk, method, {setup.block.rows, setup.block.columns});
    const auto area = [&](int offset, int pitch, Extent pixels, int channels) {
        const int vectors = ceil_div(channels * size_of(conv.a.type), 16);
        return Area{.offset = offset,
                    .pitch = pitch,
                    .rows = pixels.m,
                    .row_bytes = pixels.n * pitch,
                    .pixel_vectors = FastDivisor(vectors),
                    .row_vectors = FastDivisor(pixels.n * vectors),
                    .rows_at_once = larger(kernel.compute.threads / (pixels.n * vectors), 1)};
    };
    const PatchParams params{
        .walk = walk,
        .source = conv.source(),
        .target = conv.target(),
        .filter = conv.filter(),
        .output = gpu::output_of(conv, gpu::BiasUse::starts_sums),
        .all_source_channels = conv.groups * conv.source().channels,
        .all_target_channels = conv.groups * conv.target().channels,
        .group_targets = FastDivisor(conv.target().channels),
        .chunk = method.chunk,
        .chunks = FastDivisor(layout.chunks),
        .slices = FastDivisor(layout.slices),
        .cells = layout.cells,
        .across = FastDivisor(layout.patches.n),
        .down = FastDivisor(layout.patches.m),
        .items_across = FastDivisor(layout.cells.n / method.strip),
        .patches = layout.patches.size() * conv.target().images,
        .source_area = area(0, method.source_pitch, layout.source, method.chunk.source_channels),
        .target_area = area(layout.source_bytes, method.target_pitch, layout.cells, method.chunk.target_channels),
        .zeros = layout.source_bytes + layout.target_bytes,
        .slots = reinterpret_cast<float*>(workspace),
        .slot_pitch = slot_of(conv).n};
    gpu::launch(kernel.compute, request.device, walk.phases() * layout.slices * layout.chunks, &params, stream);
    if (!conv.sums_pixels()) return;
    gpu::launch_filter_reduction(kernel.reduce, conv, request.device, workspace, slot_of(conv).n, layout.slices,
                                 stream);
}

constexpr ConvFamily patch_steps{takes_tensor, 1, support_patch, set_up_patch, launch_patch, gpu::copy_layouts};

}  // namespace

constinit KernelFamily depthwise_family = with_staging<patch_steps>("depthwise");
constinit KernelFamily narrow_family = with_staging<patch_steps>("narrow");

}  // namespace ck::detail::patch
