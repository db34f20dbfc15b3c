// Batch, layer, RMS and group norm. The types of their statistics differ with the device and the types of the
// arguments, so PyTorch's kernel is asked once.
#include <algorithm>
#include <limits>
#include <numeric>

#include "planners.hpp"

namespace ck::pytorch {
namespace {

struct NormTensors {
    View x, gradient{}, out{};
    View weight{}, bias{}, mean{}, inverse_deviation{}, running_mean{}, running_variance{};
    View weight_gradient{}, bias_gradient{};
};

std::int64_t product_of(const Sizes& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies{});
}

/// Gives the large inputs the layout of the result, or without one a packed layout. Returns whether channels come last.
bool lay_out_alike(Call& call, NormTensors& tensors) {
    const View& model = tensors.out.exists() ? tensors.out : tensors.x;
    const bool is_last = model.rank() > 2 && !model.has_strides(packed_strides(model.sizes)) &&
                         model.has_strides(packed_strides(model.sizes, at::MemoryFormat::ChannelsLast));
    const Sizes strides =
        packed_strides(model.sizes, is_last ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous);
    require(!tensors.out.exists() || tensors.out.has_strides(strides), "the result is not packed");
    for (View* input : {&tensors.x, &tensors.gradient}) {
        if (!input->exists()) continue;
        require(input->sizes == model.sizes && input->type == model.type, "the tensors do not fit together");
        *input = call.laid_out(*input, strides);
    }
    return is_last;
}

/// The shape comes with its lengths, its axes and the strides of x, which all large tensors have.
void add_norm_step(Call& call, NormKind kind, NormShape shape, const NormTensors& tensors, Constants constants = {}) {
    const bool is_forward = !tensors.gradient.exists();
    const Sizes strides = shape.x.strides;
    shape.x = {strides, tensors.x.alignment};
    shape.y = {strides, (is_forward ? tensors.out : tensors.gradient).alignment};
    if (!is_forward) shape.dx = {strides};
    shape.has_output = tensors.out.exists();

    std::int64_t parameters = 1, rows = product_of(shape.lengths);
    for (const std::int64_t axis : shape.parameter_axes) parameters *= shape.lengths[axis];
    for (const std::int64_t axis : shape.axes) rows /= shape.lengths[axis];
    std::vector<Step::Other> others;
    const auto add = [&](const char* role, const View& given, bool is_parameter,
                         bool is_written) -> std::optional<DataType> {
        if (!given.exists()) return std::nullopt;
        require(product_of(given.sizes) == (is_parameter ? parameters : rows), "the tensors do not fit together");
        const View view = call.packed(given);
        require(!is_written || view.slot == given.slot, "the running statistics have gaps");
        int& alignment = (is_parameter ? shape.parameters : shape.statistics).alignment;
        alignment = std::min(alignment, view.alignment);
        others.push_back({role, view.slot, is_written});
        return view.data_type();
    };
    shape.weight = add("weight", tensors.weight, true, false);
    shape.bias = add("bias", tensors.bias, true, false);
    shape.weight_gradient = add("weight_gradient", tensors.weight_gradient, true, true);
    shape.bias_gradient = add("bias_gradient", tensors.bias_gradient, true, true);
    shape.mean = add("mean", tensors.mean, false, is_forward);
    shape.inverse_deviation = add("inverse_deviation", tensors.inverse_deviation, false, is_forward);
    shape.running = add("running_mean", tensors.running_mean, false, !shape.uses_running);
    require(shape.running == add("running_variance", tensors.running_variance, false, !shape.uses_running),
            "the running statistics differ in type");
    require(shape.has_output || shape.weight_gradient || shape.bias_gradient, "no gradient is wanted");

    const DataType type = tensors.x.data_type();
    const Signature signature = is_forward ? norm_signature(kind, type) : norm_backward_signature(kind, type, type);
    call.recipe.steps.push_back({.problem = make_norm_problem(signature, shape),
                                 .a = tensors.x.slot,
                                 .b = tensors.gradient.slot,
                                 .out = tensors.out.slot,
                                 .epilogue = constants,
                                 .others = std::move(others)});
}

/// As batch, channels and pixels.
NormShape batch_shape(Call& call, NormTensors& tensors) {
    const bool is_last = lay_out_alike(call, tensors);
    const Sizes& sizes = tensors.x.sizes;
    require(sizes.size() > 1 && product_of(sizes) > sizes[1], "a channel has only one value");
    NormShape shape = batch_norm_shape({sizes[0], sizes[1], product_of(sizes) / (sizes[0] * sizes[1])}, 1);
    if (is_last) shape.x.strides = packed_strides(shape.lengths, at::MemoryFormat::ChannelsLast);
    return shape;
}

NormShape layer_shape(Call& call, NormTensors& tensors, const c10::IValue& normalised_sizes) {
    tensors.x = call.packed(tensors.x);
    require(!lay_out_alike(call, tensors), "the result is not packed");
    const std::int64_t length = product_of(normalised_sizes.toIntVector());
    require(length > 0 && product_of(tensors.x.sizes) % length == 0, "the tensors do not fit together");
    return layer_norm_shape({product_of(tensors.x.sizes) / length, length});
}

/// From the argument `N` on.
NormShape group_shape(Call& call, NormTensors& tensors, std::size_t first) {
    const Sizes lengths{call[first].toInt(), call[first + 1].toInt(), call[first + 2].toInt()};
    const Sizes given_strides = tensors.x.strides;
    const bool is_last = lay_out_alike(call, tensors);
    // PyTorch's kernel reads the memory of x as it finds it.
    require(tensors.x.has_strides(given_strides) && product_of(lengths) == product_of(tensors.x.sizes) &&
                (!is_last || tensors.x.size(1) == lengths[1]),
            "the tensors do not fit together");
    NormShape shape = group_norm_shape(lengths, 1, call[first + 3].toInt());
    if (is_last) shape.x.strides = {lengths[1] * lengths[2], shape.lengths[2], 1, lengths[1]};
    return shape;
}

void take_gradients(Call& call, NormTensors& tensors) {
    std::vector<View> results = call.make_like_their_results();
    results.resize(3);
    tensors.out = results[0];
    tensors.weight_gradient = results[1];
    tensors.bias_gradient = results[2];
}

Constants with_epsilon(const c10::IValue& epsilon) {
    return {.epsilon =
                epsilon.isNone() ? std::numeric_limits<float>::epsilon() : static_cast<float>(epsilon.toDouble())};
}

}  // namespace

void plan_batch_norm(Call& call) {
    NormTensors tensors{.x = call.tensor(0),
                        .weight = call.tensor(1),
                        .bias = call.tensor(2),
                        .running_mean = call.tensor(3),
                        .running_variance = call.tensor(4)};
    const std::vector<View> results = call.make_like_their_results({tensors.running_mean, tensors.running_variance});
    require(results.size() == 3 || !results[3].exists(), "cuDNN keeps data of its own for the backward pass");
    tensors.out = results[0];
    tensors.mean = results[1];
    tensors.inverse_deviation = results[2];
    NormShape shape = batch_shape(call, tensors);
    shape.uses_running = !call[5].toBool();
    Constants constants = with_epsilon(call[7]);
    constants.momentum = static_cast<float>(call[6].toDouble());
    add_norm_step(call, NormKind::centred, shape, tensors, constants);
}

void plan_batch_norm_backward(Call& call, bool is_vendors) {
    require(is_vendors || call[7].toBool(), "its statistics are frozen");
    NormTensors tensors{.x = call.tensor(is_vendors ? 0 : 1),
                        .gradient = call.tensor(is_vendors ? 1 : 0),
                        .weight = call.tensor(2),
                        .mean = call.tensor(5),
                        .inverse_deviation = call.tensor(6)};
    take_gradients(call, tensors);
    const NormShape shape = batch_shape(call, tensors);
    add_norm_step(call, NormKind::centred, shape, tensors);
}

void plan_layer_norm(Call& call, NormKind kind) {
    const bool is_rms = kind == NormKind::rms;
    NormTensors tensors{.x = call.tensor(0), .weight = call.tensor(2), .bias = is_rms ? View{} : call.tensor(3)};
    const std::vector<View> results = call.make_like_their_results();
    tensors.out = results[0];
    if (!is_rms) tensors.mean = results[1];
    tensors.inverse_deviation = results.back();
    const NormShape shape = layer_shape(call, tensors, call[1]);
    add_norm_step(call, kind, shape, tensors, with_epsilon(call[call.size() - 1]));
}

void plan_layer_norm_backward(Call& call, NormKind kind) {
    const bool is_rms = kind == NormKind::rms;
    NormTensors tensors{.x = call.tensor(1),
                        .gradient = call.tensor(0),
                        .weight = call.tensor(is_rms ? 4 : 5),
                        .mean = is_rms ? View{} : call.tensor(3),
                        .inverse_deviation = call.tensor(is_rms ? 3 : 4)};
    take_gradients(call, tensors);
    const NormShape shape = layer_shape(call, tensors, call[2]);
    add_norm_step(call, kind, shape, tensors);
}

void plan_group_norm(Call& call) {
    NormTensors tensors{.x = call.tensor(0), .weight = call.tensor(1), .bias = call.tensor(2)};
    const std::vector<View> results = call.make_like_their_results();
    tensors.out = results[0];
    tensors.mean = results[1];
    tensors.inverse_deviation = results[2];
    const NormShape shape = group_shape(call, tensors, 3);
    add_norm_step(call, NormKind::centred, shape, tensors, with_epsilon(call[7]));
}

void plan_group_norm_backward(Call& call) {
    NormTensors tensors{.x = call.tensor(1),
                        .gradient = call.tensor(0),
                        .weight = call.tensor(4),
                        .mean = call.tensor(2),
                        .inverse_deviation = call.tensor(3)};
    take_gradients(call, tensors);
    const NormShape shape = group_shape(call, tensors, 5);
    add_norm_step(call, NormKind::centred, shape, tensors);
}

}  // namespace ck::pytorch
