#include "ops/conv/conv_commands.hpp"
#include "ops/conv/conv_task.hpp"

namespace ck::profiler {
namespace {

/// The kinds of channels that kernel families are made for.
enum class Channels : std::uint8_t {
    any,
    vectors,
    whole_steps,
    small_groups,
    odd_groups,
    depthwise,
    multiplied,
    first_layer,
    count
};

ConvShape random_channels(Channels kind, Dice& dice, std::int64_t factor) {
    const auto shape = [](std::array<std::int64_t, 3> counts) {
        return ConvShape{.groups = counts[0], .c = counts[1], .k = counts[2]};
    };
    const auto vectors = [&](std::int64_t most) { return dice.multiple_of_unit(dice.small(most), true); };
    const std::int64_t width = std::int64_t{2} << dice.up_to(4);
    switch (kind) {
        case Channels::any: return shape({dice.small(3), dice.small(20 * factor), dice.small(30 * factor)});
        case Channels::vectors: return shape({dice.small(2), vectors(32 * factor), vectors(32 * factor * factor)});
        case Channels::whole_steps: return shape({dice.small(factor), 64 * dice.small(factor), vectors(96 * factor)});
        case Channels::small_groups:
            return shape({2 * dice.up_to(32 * factor / width + 2), width, dice.one_in(4) ? 1 << dice.up_to(3) : width});
        case Channels::odd_groups:
            return shape({1 + dice.small(2 * factor), 2 * dice.small(8 * factor), 2 * dice.small(8 * factor)});
        case Channels::depthwise: return shape({dice.one_in(3) ? dice.small(40 * factor) : vectors(32 * factor), 1, 1});
        case Channels::multiplied: return shape({dice.small(20 * factor), dice.small(2), dice.small(4)});
        default: return shape({1, dice.dial(dice.up_to(4), 9), vectors(32 * factor)});
    }
}

ConvShape random_conv_shape(Dice& dice, Magnitude magnitude) {
    const auto kind = static_cast<Channels>(dice.up_to(static_cast<int>(Channels::count)) - 1);
    ConvShape shape = random_channels(kind, dice, by_magnitude(magnitude, 1, 3, 3));
    shape.n = magnitude == Magnitude::large ? 20 + dice.up_to(60) : dice.small(by_magnitude(magnitude, 2, 4, 0));
    const std::int64_t rank = dice.one_in(2) ? 2 : dice.up_to(3);
    const std::int64_t longest = std::array{150, 22, 7}[rank - 1] * by_magnitude(magnitude, 1, 2, 3) / 2;
    const bool is_pointwise = dice.one_in(5), is_light = kind == Channels::depthwise || kind == Channels::first_layer;
    const std::int64_t most_taps = rank == 3 ? 3 : is_light ? 8 : magnitude == Magnitude::tiny ? 4 : 5;
    const bool is_wide = kind == Channels::depthwise && rank < 3 && dice.one_in(4);
    const bool cuts_patches = kind == Channels::first_layer && dice.one_in(4);
    Window& filter = shape.filter;
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        const std::int64_t most = is_wide && (magnitude != Magnitude::tiny || axis == 0) ? 31 : most_taps;
        const std::int64_t taps = dice.dial(is_pointwise ? 1 : dice.one_in(3) ? 3 : dice.up_to(most), most);
        const std::int64_t dilation = dice.dial(dice.one_in(4) ? dice.up_to(4) : 1, 4),
                           reach = (taps - 1) * dilation + 1;
        filter.lengths.push_back(taps);
        filter.dilations.push_back(dilation);
        filter.strides.push_back(
            dice.dial(dice.one_in(2) ? 1 : dice.small(5), rank == 3 || magnitude == Magnitude::tiny ? 5 : 9));
        filter.left_pads.push_back(is_pointwise ? 0 : dice.up_to(reach + 1) - 1);
        filter.right_pads.push_back(is_pointwise ? 0 : dice.up_to(reach + 1) - 1);
        if (cuts_patches) {
            filter.strides.back() = reach;
            filter.left_pads.back() = filter.right_pads.back() = 0;
        }
        shape.input.push_back(std::max<std::int64_t>(reach - filter.left_pads[axis] - filter.right_pads[axis], 1) +
                              dice.up_to(longest) - 1);
    }
    return shape;
}

/// Gives the tensors gaps, other orders and odd addresses.
void scatter_tensors(ConvShape& shape, const ConvShape& settled, Dice& dice, int element_bytes) {
    const auto scatter = [&](TensorStorage& storage, Sizes lengths, const Sizes& spatial) {
        lengths.insert(lengths.end(), spatial.begin(), spatial.end());
        Sizes order = dice.order(lengths.size());
        const bool keeps_vectors = dice.one_in(2);
        if (keeps_vectors) std::iter_swap(std::ranges::find(order, 2), order.end() - 1);
        if (dice.one_in(2))
            storage = {dice.strides(lengths, order, keeps_vectors ? 16 : 1), keeps_vectors ? 16 : element_bytes};
    };
    scatter(shape.x, {shape.groups, shape.n, shape.c}, shape.input);
    scatter(shape.w, {shape.groups, shape.k, shape.c}, shape.filter.lengths);
    scatter(shape.y, {shape.groups, shape.n, shape.k}, settled.output);
}

}  // namespace

std::unique_ptr<Task> random_conv(const Signature& signature, Dice& dice, Magnitude magnitude) {
    const auto operand = [](Operand stored, DataType compute) {
        return compute == DataType::tf32 ? compute : stored.type;
    };
    const auto rounding = [](Operand stored, DataType compute) {
        return stored_as(compute) == stored.type ? std::nullopt : std::optional(compute);
    };
    const auto [epilogue, alpha] = draw_epilogue(signature, dice);
    ConvSettings settings{.op = signature.op,
                          .a = operand(signature.a[0], signature.a_compute),
                          .b = operand(signature.b[0], signature.b_compute),
                          .out = signature.out.type,
                          .shape = random_conv_shape(dice, magnitude),
                          .layout = dice.one_in(2) ? static_cast<ConvLayout>(dice.up_to(3)) : ConvLayout::nhwc,
                          .epilogue = epilogue,
                          .d_type = signature.ds.empty() || epilogue->is_fusion() || epilogue->truncates()
                                        ? std::nullopt
                                        : std::optional(signature.ds[0].type),
                          .a_compute = rounding(signature.a[0], signature.a_compute),
                          .b_compute = rounding(signature.b[0], signature.b_compute),
                          .alpha = alpha,
                          .beta = 0.75};
    if (dice.one_in(4)) {
        const ConvShape settled = conv_shape(ConvTask(settings).problem());
        scatter_tensors(settings.shape, settled, dice, std::max(size_of(settings.a), size_of(settings.out)));
    }
    return std::make_unique<ConvTask>(settings);
}

}  // namespace ck::profiler
