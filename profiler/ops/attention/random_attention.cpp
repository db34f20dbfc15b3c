#include <cmath>

#include "ops/attention/attention_task.hpp"

namespace ck::profiler {
namespace {

void draw_attention_sizes(AttentionShape& shape, Dice& dice, Magnitude magnitude) {
    const auto most = [&](std::int64_t tiny, std::int64_t small, std::int64_t large) {
        return by_magnitude(magnitude, tiny, small, large);
    };
    const bool is_large = magnitude == Magnitude::large, decodes = dice.one_in(3);
    shape.batch = is_large ? 4 + dice.up_to(4) : dice.small(most(3, 4, 0));
    shape.kv_heads = is_large ? 2 + dice.up_to(2) : dice.up_to(2);
    shape.heads = shape.kv_heads * dice.small(decodes ? 9 : 4);
    shape.q_len = decodes ? dice.small(4) : is_large ? 300 + dice.up_to(500) : dice.small(most(150, 450, 0));
    shape.kv_len =
        !decodes && dice.one_in(3) ? shape.q_len : dice.up_to(decodes ? most(600, 1500, 6000) : most(300, 500, 400));
    // A large problem in f64 is slow on the CPU.
    if (is_large && CK_BACKEND_CPU) shape.batch = 2;
    constexpr std::int64_t largest_sizes[] = {4, 8, 8, 12, 16, 16, 24, 32};
    const std::int64_t eights = largest_sizes[dice.up_to(std::ssize(largest_sizes)) - 1];
    shape.head_dim = 8 * dice.dial(dice.one_in(2) ? eights : dice.up_to(eights), max_head_dim / 8);
    shape.value_dim = dice.one_in(4) ? 8 * dice.up_to(eights) : shape.head_dim;
}

void draw_attention_places(AttentionSettings& settings, Dice& dice) {
    AttentionShape& shape = settings.shape;
    if (dice.one_in(2)) {
        if (dice.one_in(2)) shape.q_rows = 0;
        if (dice.one_in(2)) {
            shape.page_size = dice.one_in(4)   ? dice.up_to(40)
                              : dice.one_in(4) ? 8 * dice.up_to(40)
                                               : 8 << dice.up_to(5);
        } else if (dice.one_in(2)) {
            shape.kv_rows = 0;
        }
        shape.has_kv_lengths = shape.page_size > 0 || !shape.kv_rows || dice.one_in(4);
        settings.lengths = dice.one_in(4) ? Lengths::stray : dice.one_in(6) ? Lengths::full : Lengths::uneven;
    }
    if (dice.one_in(4)) shape.bias.emplace();
    if (!dice.one_in(3)) shape.lse = {.alignment = 4};
}

/// The sizes of the tensors come from a task that has them packed.
void draw_attention_strides(AttentionSettings& settings, Dice& dice) {
    const std::unique_ptr<Task> packed = make_attention_task(settings);
    const bool is_aligned = !dice.one_in(4);
    const auto storage = [&](const TensorSpec& tensor, bool may_broadcast) {
        const bool is_easy = is_aligned || dice.one_in(2);
        Sizes lengths = tensor.lengths, packing = dice.order(is_easy ? 3 : 4);
        if (is_easy) packing.push_back(3);
        for (std::int64_t& length : lengths) length = std::max<std::int64_t>(length, 1);
        if (is_easy) lengths[3] = (lengths[3] + 7) / 8 * 8;
        Sizes strides = dice.strides(lengths, packing, is_easy ? 8 : 1);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (may_broadcast && dice.one_in(tensor.name == "bias" ? 3 : 8)) strides[axis] = 0;
        }
        return TensorStorage{strides, dice.alignment(size_of(settings.type), is_easy)};
    };
    AttentionShape& shape = settings.shape;
    const std::vector<TensorSpec> inputs = packed->inputs();
    shape.q = storage(inputs[0], !is_aligned);
    shape.k = storage(inputs[1], !is_aligned);
    shape.v = storage(inputs[2], !is_aligned);
    shape.out = storage(packed->outputs()[0], false);
    if (shape.bias && !dice.one_in(3)) shape.bias = storage(inputs[3], true);
}

}  // namespace

std::unique_ptr<Task> random_attention(const Signature& signature, Dice& dice, Magnitude magnitude) {
    AttentionSettings settings{.type = signature.out.type, .shape = {}};
    AttentionShape& shape = settings.shape;
    draw_attention_sizes(shape, dice, magnitude);
    shape.is_causal = dice.one_in(2);
    shape.corner = dice.one_in(shape.q_len < 5 ? 8 : 2) ? Corner::top_left : Corner::bottom_right;
    if (dice.one_in(4)) shape.window = dice.up_to(shape.kv_len);
    // With the usual scale, random keys get nearly equal weights, and a mistake among them would be small.
    constexpr float sharpness[] = {6, 6, 12, 12, 24, -6, 0};
    if (!dice.one_in(6))
        settings.constants.scale =
            sharpness[dice.up_to(std::ssize(sharpness)) - 1] / std::sqrt(static_cast<float>(shape.head_dim));
    draw_attention_places(settings, dice);
    if (!dice.one_in(4)) draw_attention_strides(settings, dice);
    return make_attention_task(settings);
}

}  // namespace ck::profiler
