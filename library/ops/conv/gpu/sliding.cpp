// The host side of the sliding kernels: what they accept, how they share out the work, its cost, and the launch.
#include <bit>
#include <cmath>
#include "ck/kernel/conv/sliding/params.hpp"
#include "ops/conv/gpu/launches.hpp"

namespace ck::detail::sliding {
namespace {

constexpr int max_blocks = 1 << 24;

const CompiledSliding& kernel_of(const ConvRequest& request) {
    return *static_cast<const CompiledSliding*>(request.kernel);
}

/// What is chosen for a problem.
struct Choice {
    int axis;  // along which strips lie
    /// Whether a strip is spread as far as the taps are, so that they can share values.
    bool spreads;
    /// A thread takes up to this many images at each of its places, and a block up to `rounds` places for each worker.
    int turns = 1;
    int rounds = 1;
};

/// The same convolution, with this axis as its last.
Conv with_last_axis(Conv conv, int axis) {
    const auto turn = [&](auto& three) { std::rotate(three + axis, three + axis + 1, three + 3); };
    const auto turn_tensor = [&](ConvTensor& tensor) {
        turn(tensor.lengths);
        turn(tensor.strides.spatial);
    };
    turn(conv.axes);
    for (ConvTensor* tensor : {&conv.a, &conv.b, &conv.out}) turn_tensor(*tensor);
    for (ConvTensor& d : conv.ds) turn_tensor(d);
    return conv;
}

bool has_groups_together(const ConvTensor& images, int groups) {
    const int* const strides = images.strides.spatial;
    const int pixel = strides[2] != 0 && (strides[1] == 0 || strides[2] < strides[1]) ? strides[2] : strides[1];
    return groups > 1 && (pixel == 0 || images.strides.group < pixel);
}

int weight_bytes_of_group(const Conv& conv) {
    if (conv.sums_pixels()) return 0;
    return int(smaller<std::int64_t>(
        std::int64_t{conv.filter().pixels()} * conv.source().channels * size_of(conv.a.type), 1 << 24));
}

/// All of a launch but its slices.
struct Layout {
    Conv conv;
    ConvWalk walk;
    int spread, period, passes;
    bool vectors_are_low, w_is_first;
    std::int64_t row_strips, image_strips;
    int vectors, workers;  // of a block
    int chunks, bands;
    double jobs;  // blocks of one slice

    Layout(const ConvRequest& request, const Choice& choice)
        : conv(with_last_axis(request.conv, choice.axis)), walk(conv) {
        const Config& config = kernel_of(request).config;
        const ConvTensor& target = conv.target();
        const int taps = walk.w.sweep(0).taps, common = std::gcd(walk.w.source_step, walk.w.tap_step);
        spread = choice.spreads ? walk.w.tap_step / common : 1;
        period = spread * common == walk.w.tap_step ? smaller(walk.w.source_step / common, taps) : taps;
        passes = count_passes(FastDivisor(period), taps, config.window);
        row_strips = ceil_div(std::int64_t{walk.w.target_length}, std::int64_t{config.strip} * spacing()) * spacing();
        image_strips = row_strips * target.lengths[0] * target.lengths[1];

        vectors_are_low = has_groups_together(request.conv.source(), conv.groups);
        w_is_first =
            vectors_are_low || target.strides.spatial[1] == 0 || target.strides.spatial[2] < target.strides.spatial[1];
        const int all = conv.groups / config.vector;
        const int fewest =
            block_threads /
            int(std::bit_ceil(unsigned(smaller<double>(double(image_strips) * target.images, block_threads))));
        const int wanted =
            larger(vectors_are_low ? smaller(32, 128 / (config.vector * size_of(conv.a.type))) : 1, fewest);
        const int most = smaller(wanted, max_weight_bytes / larger(weight_bytes_of_group(conv) * config.vector, 1));
        chunks = ceil_div(all, most);
        vectors = ceil_div(all, chunks);
        workers = block_threads / vectors;
        bands = ceil_div(conv.filter().lengths[1], config.window);
        jobs = double(chunks) * target.channels *
               (conv.sums_pixels() ? double(passes) * bands * conv.filter().lengths[0] * conv.source().channels : 1);
    }

    int spacing() const { return spread * walk.w.phases.divisor(); }
    bool is_countable() const {
        return jobs <= max_blocks && double(image_strips) * conv.target().images <= 0.5 * max_conv_count &&
               double(slot_pitch()) * conv.groups * conv.target().channels <= 0.5 * max_conv_count;
    }
    int image_step(const Choice& choice) const { return ceil_div(conv.target().images, choice.turns); }
    int strips(const Choice& choice) const { return int(image_strips) * image_step(choice); }
    int slices(const Choice& choice) const { return ceil_div(ceil_div(strips(choice), workers), choice.rounds); }

    /// The fewest strips for each thread that need no more slices than this. Of those, as few places as can be.
    Choice cut_into(int most, Choice choice) const {
        const int images = conv.target().images;
        const auto images_at_once = int(smaller<std::int64_t>(std::int64_t{most} * workers / image_strips, images));
        choice.turns = ceil_div(images, larger(images_at_once, 1));
        choice.rounds = ceil_div(ceil_div(strips(choice), workers), most);
        return choice;
    }

    int slot_pitch() const { return round_up(conv.filter().pixels() * conv.source().channels, gpu::reduce_width); }
    std::size_t slot_bytes(int slices) const {
        return conv.sums_pixels() && slices > 1
                   ? sizeof(float) * slot_pitch() * conv.target().channels * conv.groups * slices
                   : 0;
    }
};

/// The lines of the cache that one access of a warp touches. `steps` are between neighbouring strips, along H and W.
double lines_touched(const Layout& layout, const Config& config, const ConvTensor& tensor, Extent steps) {
    const ImageStrides& strides = tensor.strides;
    const double neighbours = smaller<double>(32, layout.vectors_are_low ? layout.vectors
                                                  : layout.w_is_first    ? double(layout.row_strips)
                                                                         : layout.walk.h.target_length);
    const double apart = layout.vectors_are_low ? double(strides.group) * config.vector
                         : layout.w_is_first    ? double(strides.spatial[2]) * steps.n * config.strip
                                                : double(strides.spatial[1]) * steps.m;
    return 32 / neighbours * (1 + (neighbours - 1) * smaller(apart * size_of(tensor.type) / 128, 1.0));
}

/// Fitted to the times of every instance on the layers of real models, on an H100.
struct Fit {
    // Instructions of a strip.
    double strip_instructions, per_cell, per_result, per_pass, per_row, per_load, per_loaded_value, per_product;
    // Cycles.
    double source_lines, target_lines, strip_latency, row_latency, instruction_latency;
    double block, block_per_weight, block_latency, weight_latency, place, place_latency;
    // Factors, and powers for blend.
    double last_wave, tensor_bytes, start_microseconds, latency_overlap, memory_overlap;
};

Fit fit_of(const Conv& conv) {
    if (conv.sums_pixels())
        return {.strip_instructions = 15,
                .per_cell = 1.5,
                .per_result = 1.12,
                .per_pass = 14,
                .per_row = 5,
                .per_load = 14,
                .per_loaded_value = 2.9,
                .per_product = 0.35,
                .source_lines = 0.73,
                .target_lines = 1.5,
                .strip_latency = 180,
                .row_latency = 27,
                .instruction_latency = 3.3,
                .block = 74,
                .block_per_weight = 62,
                .block_latency = 1200,
                .weight_latency = 450,
                .place = 150,
                .place_latency = 3.4,
                .last_wave = 1.21,
                .tensor_bytes = 0.71,
                .start_microseconds = 0.5,
                .latency_overlap = 24,
                .memory_overlap = 1.7};
    return {.strip_instructions = 44,
            .per_cell = 1.4,
            .per_result = 0.78,
            .per_pass = 25,
            .per_row = 14,
            .per_load = 3.5,
            .per_loaded_value = 2.6,
            .per_product = 0.62,
            .source_lines = 0.25,
            .target_lines = 1.5,
            .strip_latency = 400,
            .row_latency = 73,
            .instruction_latency = 0.871,
            .block = 54,
            .block_per_weight = 340,
            .block_latency = 240,
            .weight_latency = 880,
            .place = 64,
            .place_latency = 1.8,
            .last_wave = 0.44,
            .tensor_bytes = 1.25,
            .start_microseconds = 2,
            .latency_overlap = 0.934,
            .memory_overlap = 1.7};
}

class Costs {
public:
    Costs(const ConvRequest& request, const Layout& layout)
        : request_(request), layout_(layout), fit_(fit_of(layout.conv)) {
        const Conv& conv = layout.conv;
        const ConvWalk& walk = layout.walk;
        const Config& config = kernel_of(request).config;
        const int width = config.vector, strip = config.strip;
        const bool is_weight = conv.sums_pixels();
        const double passes = is_weight ? 1 : layout.passes, taps = 1.0 * walk.w.sweep(0).taps / layout.passes;
        const double rows = is_weight ? 1.0 * conv.filter().lengths[1] / layout.bands
                                      : 1.0 * conv.source().channels * walk.d.sweep(0).taps * walk.h.sweep(0).taps;
        const double row = fit_.per_row +
                           (strip + config.window - 1) * (fit_.per_load + fit_.per_loaded_value * width) +
                           fit_.per_product * taps * width * (strip + 1);
        const double instructions = fit_.strip_instructions + strip * (fit_.per_cell + fit_.per_result * width) +
                                    passes * ((passes > 1 ? 2.6 : 1) * fit_.per_pass + rows * row);
        const double lines =
            fit_.source_lines * passes * rows * (strip + taps - 1) *
                lines_touched(layout, config, conv.source(), {walk.h.source_step, walk.w.source_step}) +
            fit_.target_lines * strip * lines_touched(layout, config, conv.target(), {1, 1});
        const double activating = conv.steps ? strip * width * activation_cost(conv.steps->activation) : 0;
        round_ = blend(instructions + activating, block_threads / 32.0 * lines, 3);
        round_latency_ =
            fit_.strip_latency + fit_.row_latency * passes * rows + fit_.instruction_latency * instructions;
        const double weights = is_weight ? rows * (1 + 0.1 * width * taps)
                                         : std::ceil(weight_bytes_of_group(conv) * layout.vectors * width /
                                                     (5.0 * block_threads * size_of(conv.a.type)));
        block_ = fit_.block + fit_.block_per_weight * weights;
        block_latency_ = fit_.block_latency + fit_.weight_latency * weights;
    }

    double seconds(const Choice& choice) const {
        const int slices = layout_.slices(choice);
        const Device& device = request_.device;
        const double turns = double(choice.turns) * choice.rounds, placing = choice.rounds * fit_.place,
                     blocks = std::ceil(layout_.jobs * slices / device.compute_units);
        const double waves = larger(blocks / kernel_of(request_).config.blocks, 1.0);
        const double working = blocks * (block_ + placing + turns * round_);
        const double waiting = (waves + fit_.last_wave * (std::ceil(waves) - waves)) *
                               (block_latency_ + fit_.place_latency * placing + turns * round_latency_);
        const double moving =
            fit_.tensor_bytes * bytes_moved(product_of(layout_.conv)) / device.memory_bytes_per_second;
        const auto slot_bytes = double(layout_.slot_bytes(slices));
        const double reducing = slot_bytes == 0 ? 0 : 2.7e-6 + 2.2 * slot_bytes / device.memory_bytes_per_second;
        return fit_.start_microseconds * 1e-6 +
               blend(blend(working, waiting, fit_.latency_overlap) / device.clock_hz, moving, fit_.memory_overlap) +
               reducing;
    }

private:
    const ConvRequest& request_;
    const Layout& layout_;
    Fit fit_;
    /// In cycles: what a block's start and end and a strip for each worker take of a compute unit, and how long they
    /// last.
    double block_, round_, block_latency_, round_latency_;
};

bool takes_tensor(const ConvRequest& request, const ConvTensor& tensor, Role role) {
    return role != Role::result || !tensor.is_filter || gpu::with_groups_joined(request.conv);
}

Support require_group_vectors(const Conv& conv, const ConvTensor& tensor, int width) {
    ConvTensor joined = tensor;
    joined.strides.c = int(std::exchange(joined.strides.group, tensor.channels > 1 ? tensor.strides.c : 0) == 1);
    if (width == 1 || (conv.groups % width == 0 && has_channel_vectors(joined, width))) return {};
    return refuse("the groups of ", tensor.name, " do not lie in aligned vectors of ", width,
                  "; use an instance with vector=1");
}

Support support_conv(const ConvRequest& request) {
    const Conv& conv = request.conv;
    const Config& config = kernel_of(request).config;
    if (std::int64_t{conv.source().channels} * conv.target().channels > max_channel_pairs)
        return refuse("a group has ", conv.source().channels, " x ", conv.target().channels, " channels but it takes ",
                      max_channel_pairs, " in all; use another family");
    if (conv.source().images == 0) return refuse("N is 0; use a tiled instance");
    Support support = require_group_vectors(conv, conv.source(), config.vector);
    if (support) support = require_group_vectors(conv, conv.target(), config.vector);
    for (const ConvTensor& d : conv.ds) {
        if (support) support = require_group_vectors(conv, d, config.vector);
    }
    if (!support) return support;
    if (weight_bytes_of_group(conv) * config.vector > max_weight_bytes)
        return refuse("the weights of a thread take more than ", max_weight_bytes, " bytes; use another instance");
    for (const AxisGeometry& axis : conv.axes) {
        if (conv.op == Operator::conv_bwd_data && axis.stride > max_phases)
            return refuse("a stride is ", axis.stride, " but it takes ", max_phases, "; use another family");
    }
    if (!Layout(request, {2, false}).is_countable()) return refuse("it would need too many blocks; use another family");
    return {};
}

LaunchSetup set_up_conv(const ConvRequest& request, const Knobs& knobs) {
    const Conv& conv = request.conv;
    const double resident = double(request.device.compute_units) * kernel_of(request).config.blocks;
    LaunchSetup best{.estimated_seconds = INFINITY};
    const auto consider = [&](int axis, bool spreads) {
        const Layout layout(request, {axis, spreads});
        if (!layout.is_countable()) return;
        const Costs costs(request, layout);
        const double one_wave = resident / layout.jobs;
        for (const double waves : {0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0}) {
            const double wanted = conv.sums_pixels() && knobs.split_k ? *knobs.split_k : waves * one_wave;
            const Choice choice =
                layout.cut_into(int(std::clamp(wanted, 1.0, max_blocks / layout.jobs)), {axis, spreads});
            const int slices = layout.slices(choice);
            if (const double seconds = costs.seconds(choice); seconds < best.estimated_seconds) {
                best = {.workspace_bytes = layout.slot_bytes(slices),
                        .estimated_seconds = seconds,
                        .box = {axis, spreads, choice.turns, choice.rounds},
                        .knobs = {0, conv.sums_pixels() ? slices : 1, 0}};
            }
        }
    };
    for (int axis = 2; axis >= 0; --axis) {
        const AxisGeometry& own = conv.axes[axis];
        if (axis < 2 && conv.target().lengths[axis] == 1) continue;
        consider(axis, false);
        if (own.dilation > 1 && double(own.dilation) * own.stride < 0x1p16) consider(axis, true);
    }
    return best;
}

void launch_conv(const ConvRequest& request, const LaunchSetup& setup, std::byte* workspace, hipStream_t stream) {
    const CompiledSliding& kernel = kernel_of(request);
    const Choice choice{setup.box[0], setup.box[1] != 0, setup.box[2], setup.box[3]};
    const Layout layout(request, choice);
    const Conv& conv = layout.conv;
    const ConvTensor &target = conv.target(), &filter = conv.filter();
    const int row_strips = int(layout.row_strips), chunk_groups = layout.vectors * kernel.config.vector;
    const ConvWalk& walk = layout.walk;
    const int slices = layout.slices(choice), source_spacing = layout.spread * walk.w.source_step;
    const auto steps_in = [&](const ConvTensor& tensor, Spatial steps) {
        const ImageStrides& strides = tensor.strides;
        const std::int64_t bytes = size_of(tensor.type);
        return Steps<std::int64_t>{bytes * steps.w * strides.spatial[2], bytes * steps.h * strides.spatial[1],
                                   bytes * steps.d * strides.spatial[0], bytes * strides.c,
                                   bytes * layout.image_step(choice) * strides.n};
    };
    const int tap_bytes = conv.sums_pixels() ? 0 : chunk_groups * size_of(filter.type),
              row_bytes = tap_bytes * filter.lengths[2];
    const Params params{.groups = conv.groups,
                        .sources = conv.source().channels,
                        .chunks = FastDivisor(layout.chunks),
                        .targets = FastDivisor(target.channels),
                        .chunk_groups = chunk_groups,
                        .low_threads = FastDivisor(layout.vectors_are_low ? layout.vectors : layout.workers),
                        .vectors_are_low = layout.vectors_are_low,
                        .workers = layout.workers,
                        .images = target.images,
                        .image_step = layout.image_step(choice),
                        .first_strips = FastDivisor(layout.w_is_first ? row_strips : target.lengths[1]),
                        .second_strips = FastDivisor(layout.w_is_first ? target.lengths[1] : row_strips),
                        .planes = FastDivisor(target.lengths[0]),
                        .w_is_first = layout.w_is_first,
                        .strips_are_whole = walk.w.target_length % (kernel.config.strip * layout.spacing()) == 0,
                        .strips = layout.strips(choice),
                        .block_strips = choice.rounds * layout.workers,
                        .target_spacing = FastDivisor(layout.spacing()),
                        .source_spacing = FastDivisor(source_spacing),
                        .tap_period = FastDivisor(layout.period),
                        .row_step = FastDivisor(walk.h.tap_step),
                        .plane_step = FastDivisor(walk.d.tap_step),
                        .source_steps = steps_in(conv.source(), {walk.d.tap_step, walk.h.tap_step, source_spacing}),
                        .target_steps = steps_in(target, {0, 0, layout.spacing()}),
                        .weight_steps = {.w = tap_bytes * layout.period * walk.w.filter_step,
                                         .h = row_bytes * walk.h.filter_step,
                                         .d = row_bytes * filter.lengths[1] * walk.d.filter_step,
                                         .channel = tap_bytes * filter.pixels(),
                                         .image = 0},
                        .filter_taps = FastDivisor(filter.pixels()),
                        .filter_rows = FastDivisor(filter.lengths[1]),
                        .filter_columns = FastDivisor(filter.lengths[2]),
                        .source = conv.source(),
                        .target = target,
                        .filter = filter,
                        .walk = walk,
                        .passes = FastDivisor(layout.passes),
                        .bands = FastDivisor(layout.bands),
                        .deep_taps = FastDivisor(filter.lengths[0]),
                        .source_channels = FastDivisor(conv.source().channels),
                        .slices = slices,
                        .slots = reinterpret_cast<float*>(workspace),
                        .slot_pitch = layout.slot_pitch(),
                        .output = gpu::output_of(conv, gpu::BiasUse::starts_sums)};
    gpu::KernelHandle compute = kernel.compute;
    // What is not shared memory is L1.
    if (!conv.sums_pixels())
        compute.shared_bytes -= max_weight_bytes - round_up(weight_bytes_of_group(conv) * chunk_groups, 16);
    gpu::launch(compute, request.device, int(layout.jobs) * slices, &params, stream);
    if (layout.slot_bytes(slices) == 0) return;
    gpu::launch_filter_reduction(kernel.reduce, conv, request.device, workspace, layout.slot_pitch(), slices, stream);
}

constexpr ConvFamily conv_rules{takes_tensor, 1, support_conv, set_up_conv, launch_conv, gpu::copy_layouts};

}  // namespace

constinit KernelFamily conv_family = with_staging<conv_rules>("sliding");

}  // namespace ck::detail::sliding
