#include <numeric>

#include "cli/packed_strides.hpp"
#include "ops/window/window_commands.hpp"
#include "ops/window/window_tasks.hpp"

namespace ck::profiler {
namespace {

/// Each pad is under the window's length, and the input is longer than a dilation, so every window meets data.
template <class Shape>
Shape random_windows(Dice& dice, Magnitude magnitude, bool is_aligned) {
    Shape shape;
    shape.n = magnitude == Magnitude::large ? 20 + dice.up_to(40) : dice.small(3);
    shape.c = dice.multiple_of_unit(dice.small(by_magnitude(magnitude, 20, 60, 60)), is_aligned);
    const std::int64_t rank = dice.up_to(3);
    // The windows of networks have kernels of their own.
    const std::int64_t known = dice.one_in(2) ? dice.up_to(3) : 0;
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        const bool is_known = known > 0 && axis + 2 >= rank;
        const std::int64_t most = rank < 3 ? 9 : 4;
        const std::int64_t window = dice.dial(is_known ? std::min<std::int64_t>(known + 1, 3) : dice.up_to(most), most),
                           dilation = dice.dial(is_known ? 1 : dice.small(3), 3);
        shape.input.push_back((window - 1) * dilation + dice.up_to(by_magnitude(magnitude, 12, 40, 40) / rank));
        shape.window.lengths.push_back(window);
        shape.window.strides.push_back(dice.dial(is_known ? (known == 3 ? 1 : 2) : dice.up_to(4), 4));
        shape.window.dilations.push_back(dilation);
        shape.window.left_pads.push_back(dice.up_to(window) - 1);
        shape.window.right_pads.push_back(dice.up_to(window) - 1);
    }
    return shape;
}

/// Channels-last unless they are to come first, or if it is not aligned any order of the axes.
TensorStorage random_images(Dice& dice, Sizes lengths, const Sizes& spatial, bool is_aligned, DataType type,
                            bool channels_come_first = false) {
    Sizes packing(lengths.size() + spatial.size());
    std::iota(packing.begin(), packing.end(), 0);
    if (!channels_come_first)
        std::ranges::rotate(packing.begin() + (std::ssize(lengths) - 1), packing.begin() + std::ssize(lengths),
                            packing.end());
    if (!is_aligned && dice.one_in(3)) packing = dice.order(packing.size());
    lengths.insert(lengths.end(), spatial.begin(), spatial.end());
    return {dice.strides(lengths, packing, dice.unit(is_aligned)), dice.alignment(size_of(type), is_aligned)};
}

}  // namespace

PoolSettings settings_for(const Signature& signature, const PoolShape& shape) {
    const PoolMode mode = signature.a_functor == "average" ? PoolMode::average
                          : signature.b.empty()            ? PoolMode::max
                                                           : PoolMode::max_with_indices;
    return {signature.out.type,
            mode,
            signature.op == Operator::pool_fwd ? Direction::forward : Direction::backward,
            shape,
            signature.op == Operator::pool_scatter,
            has_pixel_indices(signature)};
}

std::unique_ptr<Task> random_pool(const Signature& signature, Dice& dice, Magnitude magnitude) {
    const bool is_aligned = !dice.one_in(3);
    auto shape = random_windows<PoolShape>(dice, magnitude, is_aligned);
    shape.count_include_pad = dice.one_in(2);
    shape.propagate_nan = dice.one_in(2);
    if (dice.one_in(5)) {
        shape.window = {};
        for (const std::int64_t input : shape.input) shape.output.push_back(dice.small(input + 3));
    }
    if (signature.op != Operator::pool_scatter && dice.one_in(2)) {
        const Sizes output = PoolTask(settings_for(signature, shape)).shape().output;
        const bool channels_come_first = dice.one_in(2);
        shape.x =
            random_images(dice, {shape.n, shape.c}, shape.input, is_aligned, signature.out.type, channels_come_first);
        if (has_pixel_indices(signature)) {
            Sizes lengths = shape.input;
            lengths.insert(lengths.begin(), {shape.n, shape.c});
            shape.x.strides = packed_image_strides(lengths, !channels_come_first);
        }
        shape.y = random_images(dice, {shape.n, shape.c}, output, is_aligned, signature.out.type, channels_come_first);
    }
    return std::make_unique<PoolTask>(settings_for(signature, shape));
}

std::unique_ptr<Task> random_unfold(const Signature& signature, Dice& dice, Magnitude magnitude) {
    const bool is_aligned = dice.one_in(2);
    auto shape = random_windows<UnfoldShape>(dice, std::min(magnitude, Magnitude::small), is_aligned);
    shape.groups = dice.small(3);
    // Unlike pooling, it may have windows that meet only padding.
    if (dice.one_in(3)) shape.window.left_pads[0] += 4;
    if (dice.one_in(2)) {
        const Sizes matrix = UnfoldTask(signature, shape).matrix().lengths;
        shape.image =
            random_images(dice, {shape.groups, shape.n, shape.c}, shape.input, is_aligned, signature.out.type);
        const Sizes packing = is_aligned ? Sizes{1, 0, 2} : dice.order(3);
        shape.matrix = {dice.strides(matrix, packing, dice.unit(is_aligned))};
    }
    return std::make_unique<UnfoldTask>(signature, shape);
}

}  // namespace ck::profiler
