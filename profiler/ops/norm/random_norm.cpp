// Seeded norms, softmaxes, reductions and elementwise operators.
#include <numeric>

#include "ops/norm/norm_commands.hpp"
#include "ops/norm/tasks.hpp"

namespace ck::profiler {
namespace {

/// Lengths, and how tensors of them lie.
class RandomTensors {
public:
    RandomTensors(Dice& dice, Magnitude magnitude)
        : dice_(dice), is_aligned_(dice.one_in(2)), has_gaps_(dice.one_in(3)) {
        const std::int64_t rank = dice.one_in(8) ? dice.up_to(max_norm_rank) : 1 + dice.up_to(3);
        packing_ = dice.order(rank);
        lengths.resize(rank);
        std::int64_t room = by_magnitude(magnitude, 6000, 100000, 4000000) / (is_aligned_ ? 16 : 1);
        for (const std::int64_t axis : dice.order(rank)) {
            lengths[axis] = dice.one_in(3) ? dice.up_to(room) : dice.up_to(std::min<std::int64_t>(room, 40));
            room /= lengths[axis];
        }
        if (is_aligned_) lengths[packing_.back()] = dice.multiple_of_unit(16 * lengths[packing_.back()], true);
    }

    Sizes some_axes() {
        Sizes axes;
        for (const std::int64_t axis : dice_.order(lengths.size())) {
            if (dice_.one_in(2)) axes.push_back(axis);
        }
        return axes;
    }

    /// Most lie like the first.
    TensorStorage large(DataType type) {
        if (strides_.empty() || dice_.one_in(12)) {
            strides_ =
                has_gaps_ ? dice_.strides(lengths, packing_, dice_.unit(is_aligned_)) : packed(lengths, packing_);
            if (dice_.one_in(2)) packing_ = dice_.order(lengths.size());
        }
        return {strides_, dice_.alignment(size_of(type), is_aligned_)};
    }

    /// Its axes are in ascending order.
    TensorStorage small(Sizes axes, DataType type) {
        std::ranges::sort(axes);
        Sizes own, packing(axes.size());
        for (const std::int64_t axis : axes) own.push_back(lengths[axis]);
        std::iota(packing.begin(), packing.end(), 0);
        std::ranges::sort(packing, std::greater{}, [&](std::int64_t place) { return strides_[axes[place]]; });
        const int alignment = dice_.alignment(std::max(size_of(type), 4), is_aligned_);
        return {dice_.one_in(8) ? dice_.strides(own, dice_.order(own.size()), 1) : packed(own, packing), alignment};
    }

    Sizes lengths;

private:
    static Sizes packed(const Sizes& own, const Sizes& packing) {
        Sizes strides(own.size());
        std::int64_t stride = 1;
        for (std::size_t place = packing.size(); place-- > 0;)
            strides[packing[place]] = std::exchange(stride, stride * own[packing[place]]);
        return strides;
    }

    Dice& dice_;
    bool is_aligned_, has_gaps_;
    Sizes packing_, strides_;
};

DataType own_or_wide(DataType type, Dice& dice, int odds) {
    return size_of(type) == 2 && dice.one_in(odds) ? DataType::f32 : type;
}

FunctorName random_activation(Dice& dice) {
    const std::vector<std::string_view> names = activation_names();
    return names[dice.up_to(std::ssize(names)) - 1];
}

Constants random_constants(Dice& dice, bool takes_beta) {
    if (!dice.one_in(4)) return {};
    return {.alpha = -1.5,
            .beta = takes_beta && dice.one_in(2) ? 0.5 : 0,
            .epsilon = 0.125F,
            .momentum = 0.75F,
            .gain = 0.5F};
}

void draw_forward(NormShape& shape, Signature& signature, RandomTensors& tensors, Dice& dice) {
    const DataType x = signature.a[0].type;
    const auto maybe = [&](int odds) {
        return dice.one_in(odds) ? std::nullopt : std::optional(own_or_wide(x, dice, 2));
    };
    const bool is_centred = signature.a_functor != "rms";
    shape.bias = maybe(4);
    if (is_centred) shape.running = maybe(2);
    shape.uses_running = shape.running && dice.one_in(3);
    shape.is_running_biased = dice.one_in(4);
    shape.inverse_deviation = maybe(3);
    if (is_centred) shape.mean = maybe(3);
    shape.has_output = !shape.inverse_deviation || shape.uses_running || !dice.one_in(12);
    if (!shape.has_output || dice.one_in(2)) return;
    if (dice.one_in(2)) signature.epilogue = random_activation(dice);
    if (dice.one_in(2)) shape.residual = tensors.large(x);
    shape.has_sum = shape.residual && dice.one_in(2);
    if (x == DataType::f64 || dice.one_in(2)) return;
    signature.out.type = dice.one_in(4) ? DataType::f32 : dice.one_in(2) ? DataType::i8 : DataType::f8;
    // A row that an activation leaves nearly zero would have its roundoff scaled up.
    shape.has_scales = size_of(signature.out.type) == 1 && count_along(shape.lengths, shape.axes) >= 32 &&
                       signature.epilogue == FunctorName{};
}

std::unique_ptr<Task> random_norm(const Signature& kernels, Dice& dice, RandomTensors& tensors) {
    const DataType x = kernels.a[0].type;
    const NormKind kind = dice.one_in(4) ? NormKind::rms : NormKind::centred;
    NormShape shape{.lengths = tensors.lengths, .axes = tensors.some_axes(), .x = tensors.large(x)};
    const Sizes kept = axes_of(shape.lengths, shape.axes);
    shape.parameter_axes = dice.one_in(3) ? shape.axes : dice.one_in(2) ? kept : tensors.some_axes();
    if (!dice.one_in(5)) shape.weight = own_or_wide(x, dice, 2);
    Signature signature = norm_signature(kind, x);
    if (kernels.op == Operator::norm_fwd) {
        draw_forward(shape, signature, tensors, dice);
    } else {
        signature = norm_backward_signature(kind, x, own_or_wide(x, dice, 10));
        shape.inverse_deviation = own_or_wide(x, dice, 2);
        if (kind == NormKind::centred) shape.mean = shape.inverse_deviation;
        if (!dice.one_in(4)) shape.weight_gradient = own_or_wide(x, dice, 2);
        if (!dice.one_in(4)) shape.bias_gradient = own_or_wide(x, dice, 2);
        shape.has_output = !shape.weight_gradient || !dice.one_in(8);
        shape.dx = tensors.large(signature.out.type);
    }
    shape.y = tensors.large(signature.out.type);
    shape.parameters = tensors.small(shape.parameter_axes, x);
    shape.statistics = tensors.small(kept, x);
    return std::make_unique<NormTask>(signature, shape, random_constants(dice, false));
}

std::unique_ptr<Task> random_softmax(Signature signature, Dice& dice, RandomTensors& tensors) {
    const DataType type = signature.a[0].type;
    if (dice.one_in(2)) signature.a_functor = "log";
    for (Operand& b : signature.b) signature.out.type = signature.b_compute = b.type = own_or_wide(type, dice, 10);
    const SoftmaxShape shape{tensors.lengths, tensors.some_axes(), tensors.large(type),
                             tensors.large(signature.out.type), tensors.large(signature.out.type)};
    return std::make_unique<SoftmaxTask>(signature, shape, random_constants(dice, signature.b.empty()));
}

std::unique_ptr<Task> random_reduce(Signature signature, Dice& dice, RandomTensors& tensors) {
    const DataType type = signature.a[0].type;
    const bool is_extreme = signature.a_functor == "max";
    constexpr const char *sums[] = {"sum", "mean", "norm1", "norm2"}, *extremes[] = {"min", "max", "amax"};
    signature.a_functor = is_extreme ? extremes[dice.up_to(3) - 1] : sums[dice.up_to(4) - 1];
    signature.out.type = type == DataType::i8 && dice.one_in(2) ? DataType::i32 : own_or_wide(type, dice, 2);
    ReduceShape shape{.lengths = tensors.lengths,
                      .axes = tensors.some_axes(),
                      .in = tensors.large(type),
                      .propagate_nan = !dice.one_in(3)};
    if (is_extreme && !dice.one_in(3)) shape.indices = dice.one_in(2) ? DataType::i32 : DataType::i64;
    shape.out = tensors.small(axes_of(shape.lengths, shape.axes), DataType::i64);
    if (dice.one_in(10)) shape.in.strides[dice.up_to(std::ssize(shape.lengths)) - 1] = 0;
    return std::make_unique<ReduceTask>(signature, shape, random_constants(dice, true));
}

std::unique_ptr<Task> random_elementwise(const Signature& kernels, Dice& dice, RandomTensors& tensors) {
    constexpr const char* functions[] = {"copy",    "add",   "subtract",     "multiply",      "divide",      "maximum",
                                         "minimum", "gated", "multiply_add", "rotate_halves", "rotate_pairs"};
    const std::string_view function = functions[dice.up_to(std::size(functions)) - 1];
    const bool rotates = function.starts_with("rotate");
    // A quotient may be infinite, and what an activation makes of that is its own affair.
    const bool activates = !rotates && function != "divide" && dice.one_in(2);
    const DataType type = kernels.a[0].type;
    Signature signature = elementwise_signature(function, type, activates ? random_activation(dice) : FunctorName{});
    signature.out.type = own_or_wide(type, dice, 10);
    const DataType others = own_or_wide(type, dice, 10);
    for (Operand& b : signature.b) signature.b_compute = b.type = others;
    for (Operand& d : signature.ds) d.type = others;
    if (rotates) tensors.lengths.back() *= 2;
    ElementwiseShape shape{tensors.lengths, tensors.large(type), tensors.large(others), tensors.large(others),
                           tensors.large(signature.out.type)};
    for (TensorStorage* input : {&shape.a, &shape.b, &shape.d0}) {
        for (const std::int64_t axis : dice.one_in(3) ? tensors.some_axes() : Sizes{}) input->strides[axis] = 0;
    }
    return std::make_unique<ElementwiseTask>(signature, shape, random_constants(dice, false));
}

}  // namespace

std::unique_ptr<Task> random_norm_task(const Signature& signature, Dice& dice, Magnitude magnitude) {
    RandomTensors tensors(dice, magnitude);
    if (signature.op == Operator::reduce) return random_reduce(signature, dice, tensors);
    if (signature.op == Operator::elementwise) return random_elementwise(signature, dice, tensors);
    if (signature.op == Operator::norm_fwd || signature.op == Operator::norm_bwd)
        return random_norm(signature, dice, tensors);
    return random_softmax(signature, dice, tensors);
}

}  // namespace ck::profiler
