#include "ops/linear/tasks.hpp"

namespace ck::profiler {
namespace {

template <class Choice>
Choice pick(Dice& dice, std::initializer_list<Choice> choices) {
    return choices.begin()[dice.up_to(std::ssize(choices)) - 1];
}

class LayerDraw {
public:
    LayerDraw(Dice& dice, Magnitude magnitude) : dice_(dice), magnitude_(magnitude), is_aligned_(!dice.one_in(3)) {}

    /// The limits of each magnitude. A large one is at least half of its own.
    std::int64_t side(std::int64_t tiny, std::int64_t small, std::int64_t large) {
        return magnitude_ == Magnitude::large ? large / 2 + dice_.up_to(large / 2)
                                              : dice_.small(by_magnitude(magnitude_, tiny, small, 0));
    }
    std::int64_t rounded(std::int64_t size, std::int64_t group_size = 0) {
        const std::int64_t multiple = dice_.multiple_of_unit(size, is_aligned_);
        return group_size == 0 ? multiple : (multiple + group_size - 1) / group_size * group_size;
    }
    TensorStorage rows(std::int64_t length, DataType type) {
        return {{dice_.multiple_of_unit(length + dice_.small(20), is_aligned_ || dice_.one_in(2)), 1},
                dice_.alignment(size_of(type), is_aligned_ || dice_.one_in(2))};
    }
    TensorStorage scales(std::int64_t m) {
        return {dice_.one_in(2) ? Sizes{} : Sizes{1, m}, dice_.alignment(4, is_aligned_)};
    }

    SeededWeights weights(DataType type, DataType x_type, bool has_experts) {
        SeededWeights drawn{.type = type, .x_type = x_type};
        if (!drawn.is_packed()) return drawn;
        using enum WeightFormat;
        drawn.scale_type = pick(dice_, {DataType::f16, DataType::bf16, DataType::f32});
        drawn.shape.group_size = pick(dice_, {0, 32, 64, 128, 128, 256});
        drawn.shape.is_reordered = drawn.shape.group_size > 0 && !has_experts && dice_.one_in(3);
        if (type == DataType::f8_ocp) return drawn;
        drawn.format = pick(dice_, {plain, gptq, gptq_v2, compressed_tensors, type == DataType::i4 ? awq : plain});
        drawn.shape.has_zero_points = !dice_.one_in(3);
        return drawn;
    }

private:
    Dice& dice_;
    Magnitude magnitude_;
    bool is_aligned_;
};

std::unique_ptr<Task> random_layer(const Signature& signature, Dice& dice, Magnitude magnitude) {
    LayerDraw draw(dice, magnitude);
    const bool is_moe = signature.op == Operator::moe || (dice.one_in(4) && signature.a_compute != DataType::f8_fnuz);
    const bool has_experts = is_moe || dice.one_in(3);
    LayerSettings settings{draw.weights(signature.b[0].type, signature.a_compute, has_experts), signature.out.type};
    if (is_moe || dice.one_in(3))
        settings.gate = pick(dice, {Activation::silu, Activation::gelu, Activation::fast_gelu});
    if (has_experts) settings.routing = pick(dice, {Routing::even, Routing::skewed, Routing::single, Routing::stray});
    const std::int64_t group_size = settings.weights.shape.group_size, experts = has_experts ? draw.side(5, 40, 12) : 0;
    if (is_moe) {
        MoeShape shape{.tokens = draw.side(30, 200, 1500),
                       .experts = experts,
                       .topk = dice.small(std::min<std::int64_t>(experts, 4)),
                       .hidden = draw.rounded(draw.side(200, 500, 700), group_size),
                       .inner = draw.rounded(draw.side(100, 400, 700), group_size)};
        shape.a = draw.rows(shape.hidden, settings.out);
        shape.out = draw.rows(shape.hidden, settings.out);
        return make_moe_task(settings, shape);
    }
    const std::int64_t columns = draw.rounded(draw.side(100, 500, 3000));
    LinearShape shape{.m = draw.side(150, 600, 3000),
                      .n = settings.gate == Activation::none ? columns : 2 * columns,
                      .k = draw.rounded(draw.side(400, 2400, 600), group_size),
                      .experts = experts,
                      .has_bias = dice.one_in(2)};
    shape.a = draw.rows(shape.k, signature.a_compute);
    shape.out = draw.rows(columns, settings.out);
    shape.a_scales = draw.scales(shape.m);
    if (!settings.weights.is_packed()) shape.b = draw.rows(shape.k, signature.a_compute);
    if (!settings.weights.is_packed() && has_experts)
        shape.b.strides.insert(shape.b.strides.begin(), shape.n * shape.b.strides[0]);
    return make_linear_task(settings, shape);
}

}  // namespace

std::unique_ptr<Task> random_linear(const Signature& signature, Dice& dice, Magnitude magnitude) {
    if (signature.op == Operator::linear || signature.op == Operator::moe)
        return random_layer(signature, dice, magnitude);
    LayerDraw draw(dice, magnitude);
    if (signature.op == Operator::quantise) {
        QuantiseShape shape{.m = draw.side(20, 100, 2000),
                            .k = draw.rounded(draw.side(3000, 6000, 3000)),
                            .group_size = dice.one_in(2) ? 128 : 0};
        shape.a = draw.rows(shape.k, signature.a[0].type);
        shape.out = draw.rows(shape.k, signature.out.type);
        shape.scales = draw.scales(shape.m);
        return make_quantise_task(signature, shape);
    }
    const bool has_experts = dice.one_in(3);
    const DataType type = pick(dice, {DataType::i4, DataType::i4, DataType::i8, DataType::f8_ocp});
    SeededWeights weights = draw.weights(type, pick(dice, {DataType::f16, DataType::bf16}), has_experts);
    PackShape& shape = weights.shape;
    shape.is_gated = dice.one_in(3);
    shape.n = draw.side(100, 300, 2000) * (shape.is_gated ? 2 : 1);
    shape.k = draw.rounded(draw.side(300, 900, 2000), shape.group_size);
    shape.experts = has_experts ? dice.up_to(3) : 0;
    return make_pack_task(weights);
}

}  // namespace ck::profiler
