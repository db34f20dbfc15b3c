// ckProfiler norm, softmax, reduce and elementwise.
#include "cli/flag_values.hpp"
#include "ops/norm/norm_commands.hpp"
#include "ops/norm/tasks.hpp"

namespace ck::profiler {
namespace {

std::string read_word(const FlagValues& values, std::string_view flag, const char* absent) {
    return read_flag(values, flag, lower_case).value_or(absent);
}

Sizes read_axes(const FlagValues& values, std::string_view flag, const Sizes& absent) {
    return !values.contains(flag) ? absent : read_word(values, flag, "") == "none" ? Sizes{} : read_sizes(values, flag);
}

DataType read_other_type(const FlagValues& values, std::string_view flag) {
    return read_flag(values, flag, parse_data_type).value_or(read_type(values));
}

FunctorName read_activation(const FlagValues& values) { return {read_word(values, "activation", "pass_through")}; }

Constants read_constants(const FlagValues& values) {
    const Constants usual;
    return {read_number<double>(values, "alpha").value_or(usual.alpha),
            read_number<double>(values, "beta").value_or(usual.beta),
            read_number<float>(values, "epsilon").value_or(usual.epsilon),
            read_number<float>(values, "momentum").value_or(usual.momentum),
            read_number<float>(values, "gain").value_or(usual.gain)};
}

/// With what a model trains with.
NormShape usual_norm(const FlagValues& values, const std::string& kind, bool is_backward) {
    const Sizes lengths = read_sizes(values, "shape");
    const int channels = read_choice(values, "layout", "nhwc", "nchw") ? 1 : -1;
    if (kind != "layer" && kind != "rms" && kind != "group" && kind != "batch")
        invalid("--kind is '{}' but must be layer, rms, group or batch", kind);
    if (values.contains("groups") != (kind == "group")) invalid("--groups goes with --kind group");
    NormShape shape = kind == "group"   ? group_norm_shape(lengths, channels, *read_number(values, "groups"))
                      : kind == "batch" ? batch_norm_shape(lengths, channels)
                                        : NormShape{lengths, {channels}, {channels}};
    const DataType type = read_type(values), wide = type == DataType::f64 ? type : DataType::f32;
    const bool infers = values.contains("inference");
    shape.weight = type;
    if (!infers) shape.inverse_deviation = wide;
    if (is_backward) shape.weight_gradient = type;
    if (kind == "rms") return shape;
    if (!infers) shape.mean = wide;
    (is_backward ? shape.bias_gradient : shape.bias) = type;
    if (infers || (kind == "batch" && !is_backward)) shape.running = wide;
    return shape;
}

void read_small_tensors(const std::string& list, DataType type, NormShape& shape) {
    for (const auto& [name, member] : small_norm_tensors) (shape.*member).reset();
    for (std::size_t start = 0, end = 0; list != "none" && end != std::string::npos; start = end + 1) {
        end = list.find(',', start);
        const std::string item = list.substr(start, end - start), name = item.substr(0, item.find(':'));
        const auto* const found =
            std::ranges::find(small_norm_tensors, name, [](const auto& one) { return one.first; });
        if (found == std::end(small_norm_tensors)) invalid("--with has '{}', which is no small tensor of a norm", name);
        shape.*found->second = name == item ? type : parse_data_type(item.substr(name.size() + 1));
    }
}

std::unique_ptr<Task> make_norm_task(const FlagValues& values) {
    const std::string kind = read_word(values, "kind", "layer");
    const bool is_backward = read_choice(values, "dir", "fwd", "bwd");
    NormShape shape = usual_norm(values, kind, is_backward);
    shape.axes = read_axes(values, "axes", shape.axes);
    shape.parameter_axes = read_axes(values, "parameter-axes", shape.parameter_axes);
    if (values.contains("with")) read_small_tensors(read_word(values, "with", ""), read_type(values), shape);
    shape.x.strides = read_sizes(values, "x-strides");
    shape.y.strides = read_sizes(values, "y-strides");
    shape.dx.strides = read_sizes(values, "dx-strides");
    shape.parameters.strides = read_sizes(values, "parameter-strides");
    shape.statistics.strides = read_sizes(values, "statistic-strides");
    if (values.contains("residual")) shape.residual = {read_sizes(values, "residual-strides")};
    shape.has_sum = values.contains("sum");
    shape.has_scales = values.contains("scales");
    shape.uses_running = values.contains("inference");
    shape.is_running_biased = values.contains("biased");
    shape.has_output = !values.contains("no-output");
    const NormKind own = kind == "rms" ? NormKind::rms : NormKind::centred;
    const DataType x = read_type(values), out = read_other_type(values, "out-dtype");
    Signature signature = is_backward ? norm_backward_signature(own, x, out) : norm_signature(own, x, out);
    signature.epilogue = read_activation(values);
    return std::make_unique<NormTask>(signature, shape, read_constants(values));
}

/// Those that the flags change.
Signature with_types(Signature signature, const FlagValues& values) {
    signature.out.type = read_other_type(values, "out-dtype");
    signature.a_compute = read_other_type(values, "compute");
    for (Operand& b : signature.b) signature.b_compute = b.type = read_other_type(values, "b-dtype");
    for (Operand& d : signature.ds) d.type = signature.b_compute;
    return signature;
}

TensorStorage read_storage(const FlagValues& values, const std::string& tensor) {
    return {read_sizes(values, tensor + "-strides")};
}

std::unique_ptr<Task> make_softmax_task(const FlagValues& values) {
    const Direction direction = read_choice(values, "dir", "fwd", "bwd") ? Direction::backward : Direction::forward;
    if (direction == Direction::backward && values.contains("beta")) invalid("--beta goes with --dir fwd");
    const Signature signature =
        softmax_signature(values.contains("log") ? SoftmaxKind::log : SoftmaxKind::plain, read_type(values), direction);
    return std::make_unique<SoftmaxTask>(
        with_types(signature, values),
        SoftmaxShape{read_sizes(values, "shape"), read_axes(values, "axes", {-1}), read_storage(values, "a"),
                     read_storage(values, "b"), read_storage(values, "out")},
        read_constants(values));
}

std::unique_ptr<Task> make_reduce_task(const FlagValues& values) {
    const Sizes lengths = read_sizes(values, "shape");
    ReduceShape shape{.lengths = lengths,
                      .axes = read_axes(values, "axes", axes_of(lengths)),
                      .in = read_storage(values, "a"),
                      .out = read_storage(values, "out"),
                      .propagate_nan = !values.contains("skip-nan")};
    if (values.contains("indices")) shape.indices = DataType::i32;
    if (values.contains("wide-indices")) shape.indices = DataType::i64;
    const Signature signature =
        reduce_signature({read_word(values, "op", "sum")}, read_type(values), read_type(values));
    return std::make_unique<ReduceTask>(with_types(signature, values), shape, read_constants(values));
}

std::unique_ptr<Task> make_elementwise_task(const FlagValues& values) {
    const Signature signature =
        elementwise_signature({read_word(values, "op", "add")}, read_type(values), read_activation(values));
    return std::make_unique<ElementwiseTask>(
        with_types(signature, values),
        ElementwiseShape{read_sizes(values, "shape"), read_storage(values, "a"), read_storage(values, "b"),
                         read_storage(values, "d0"), read_storage(values, "out")},
        read_constants(values));
}

}  // namespace

std::vector<NamedCommand> norm_commands() {
    const Flag shape{"shape", "N,...", "The lengths in memory order, up to 8", true},
        direction{"dir", "fwd|bwd", "[fwd]"}, type{"dtype", "TYPE", "[f16]"},
        out_type{"out-dtype", "TYPE", "Of the output [that of the input]"},
        b_type{"b-dtype", "TYPE", "Of the other inputs [that of the first]"},
        activation{"activation", "NAME", "That of a fusion [none]"},
        alpha{"alpha", "X", "It multiplies the result [1]"}, beta{"beta", "X", "Add this much of the old output [0]"},
        gain{"gain", "X", "It multiplies what goes into the activation [1]"};
    const auto strides = [](const char* name) { return Flag{name, "N,...", "[packed]"}; };
    return {{"norm",
             "Profile a layer, RMS, group or batch norm",
             {{"kind", "NAME", "layer, rms, group or batch [layer]"},
              direction,
              shape,
              {"layout", "nhwc|nchw", "Channels last, or second [nhwc]"},
              {"groups", "N", "Of a group norm"},
              type,
              {"out-dtype", "TYPE", "Of y; backward, of both gradients [that of x]"},
              activation,
              {"residual", nullptr, "Add one to x first"},
              {"sum", nullptr, "Also write x plus the residual"},
              {"scales", nullptr, "Quantise each row with its own scale"},
              {"inference", nullptr, "Use the running statistics"},
              {"biased", nullptr, "The running variance takes the biased one"},
              {"no-output", nullptr, "Write only the small tensors"},
              {"axes", "N,...|none", "Of the statistics [as the kind has them]"},
              {"parameter-axes", "N,...|none", "Of the weight and the bias [likewise]"},
              {"with", "NAME[:TYPE],...|none",
               "Of weight, bias, mean, inverse_deviation, running, weight_gradient and bias_gradient [as in training]"},
              {"epsilon", "X", "[1e-5]"},
              {"momentum", "X", "[0.1]"},
              alpha,
              gain,
              strides("x-strides"),
              strides("y-strides"),
              strides("dx-strides"),
              strides("residual-strides"),
              strides("parameter-strides"),
              strides("statistic-strides")},
             make_norm_task},
            {"softmax",
             "Profile a softmax",
             {shape,
              {"axes", "N,...", "[the last]"},
              direction,
              {"log", nullptr, "Its logarithm"},
              type,
              b_type,
              out_type,
              alpha,
              beta,
              strides("a-strides"),
              strides("b-strides"),
              strides("out-strides")},
             make_softmax_task},
            {"reduce",
             "Profile a reduction",
             {{"op", "NAME", "sum, mean, norm1, norm2, min, max or amax [sum]"},
              shape,
              {"axes", "N,...", "[all]"},
              type,
              out_type,
              {"compute", "TYPE", "f64, to add f32 in that"},
              {"indices", nullptr, "Also write them, as i32"},
              {"wide-indices", nullptr, "The same as i64"},
              {"skip-nan", nullptr, "A NaN never wins"},
              alpha,
              beta,
              strides("a-strides"),
              strides("out-strides")},
             make_reduce_task},
            {"elementwise",
             "Profile an elementwise operator",
             {{"op", "NAME", "Such as copy, multiply, gated or rotate_halves [add]"},
              shape,
              type,
              b_type,
              out_type,
              activation,
              alpha,
              gain,
              strides("a-strides"),
              strides("b-strides"),
              strides("d0-strides"),
              strides("out-strides")},
             make_elementwise_task}};
}

}  // namespace ck::profiler
