// ckProfiler moe, pack and quantise, and the flags that make a linear problem of ckProfiler gemm.
#include "cli/flag_values.hpp"
#include "ops/linear/tasks.hpp"

namespace ck::profiler {
namespace {

template <class Choice>
Choice read_one_of(const FlagValues& values, std::string_view flag, std::span<const std::string_view> names) {
    const std::string word = read_flag(values, flag, lower_case).value_or(std::string(names[0]));
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) invalid("--{} is '{}' but must be one of: {}", flag, word, fmt::join(names, " "));
    return static_cast<Choice>(found - names.begin());
}

/// Checkpoints hold OCP fp8, whichever this build's own is. FNUZ must be asked for by name.
DataType read_layer_type(const FlagValues& values, std::string_view flag, DataType fallback) {
    const DataType type = read_flag(values, flag, parse_data_type).value_or(fallback);
    return type == DataType::f8 && read_flag(values, flag, lower_case) != "f8_fnuz" ? DataType::f8_ocp : type;
}

LayerSettings read_layer(const FlagValues& values, Activation usual_gate) {
    LayerSettings settings{.weights = {.x_type = read_layer_type(values, "dtype", DataType::f16)}, .gate = usual_gate};
    SeededWeights& weights = settings.weights;
    weights.type = read_layer_type(values, "b-dtype", weights.x_type);
    if (weights.has_block_scales() != values.contains("block-scales"))
        invalid("here --dtype f8 and --block-scales need each other");
    for (const char* flag : {"group-size", "zero-points", "act-order", "weight-format", "scale-dtype"}) {
        if (values.contains(flag) && !weights.is_packed())
            invalid("--{} needs --b-dtype i4, i8 or f8 under f16 or bf16", flag);
    }
    weights.scale_type = read_layer_type(values, "scale-dtype", DataType::f32);
    weights.format = read_one_of<WeightFormat>(values, "weight-format", weight_formats);
    weights.shape = {.group_size = read_number(values, "group-size").value_or(0),
                     .has_zero_points = values.contains("zero-points"),
                     .is_reordered = values.contains("act-order")};
    settings.out = read_layer_type(values, "out-dtype", weights.has_block_scales() ? DataType::bf16 : weights.x_type);
    constexpr std::string_view gate_names[] = {"silu", "gelu", "fast_gelu"};
    constexpr Activation gates[] = {Activation::silu, Activation::gelu, Activation::fast_gelu};
    if (values.contains("gated")) settings.gate = gates[read_one_of<int>(values, "gated", gate_names)];
    settings.routing = read_one_of<Routing>(values, "routing", routings);
    return settings;
}

std::int64_t read_side(const FlagValues& values, std::string_view flag) {
    return read_number(values, flag).value_or(0);
}

TensorStorage read_rows(const FlagValues& values, std::string_view flag) {
    return values.contains(flag) ? TensorStorage{{read_side(values, flag), 1}} : TensorStorage{};
}

/// As PyTorch and DeepGEMM take them, unless the flag says otherwise.
TensorStorage read_scales(const FlagValues& values) {
    return values.contains("scales-by-row") ? TensorStorage{}
                                            : TensorStorage{{1, std::max<std::int64_t>(read_side(values, "m"), 1)}};
}

std::unique_ptr<Task> moe_task_of(const FlagValues& values) {
    return make_moe_task(read_layer(values, Activation::silu), {.tokens = read_side(values, "tokens"),
                                                                .experts = read_side(values, "experts"),
                                                                .topk = read_side(values, "topk"),
                                                                .hidden = read_side(values, "hidden"),
                                                                .inner = read_side(values, "inner"),
                                                                .a = read_rows(values, "lda"),
                                                                .out = read_rows(values, "ldc")});
}

std::unique_ptr<Task> pack_task_of(const FlagValues& values) {
    SeededWeights weights = read_layer(values, Activation::none).weights;
    weights.shape.n = read_side(values, "n");
    weights.shape.k = read_side(values, "k");
    weights.shape.experts = read_side(values, "experts");
    weights.shape.is_gated = values.contains("gated");
    return make_pack_task(weights);
}

std::unique_ptr<Task> quantise_task_of(const FlagValues& values) {
    return make_quantise_task(
        quantise_signature(read_type(values), read_layer_type(values, "out-dtype", DataType::f8_ocp)),
        {read_side(values, "m"), read_side(values, "k"), read_side(values, "group-size"), read_rows(values, "lda"),
         read_rows(values, "ldc"), read_scales(values)});
}

std::vector<Flag> with_linear_flags(std::vector<Flag> flags, std::initializer_list<std::string_view> names) {
    for (const Flag& flag : linear_flags()) {
        if (std::ranges::count(names, flag.name) > 0) flags.push_back(flag);
    }
    return flags;
}

}  // namespace

std::vector<Flag> linear_flags() {
    return {
        {"group-size", "N", "Pack the weights, with a scale for so many of K: 32, 64, a multiple of 128, or 0 for all"},
        {"zero-points", nullptr, "Packed weights have zero points"},
        {"weight-format", "NAME", fmt::format("What they are packed from: {} [plain]", fmt::join(weight_formats, " "))},
        {"scale-dtype", "TYPE", "The type of its scales [f32]"},
        {"act-order", nullptr, "Its groups are scattered along K"},
        {"block-scales", nullptr, "fp8 has a scale for each 1 x 128 of A and 128 x 128 of B"},
        {"scales-by-row", nullptr, "The scales of a row are neighbours [those of a block are]"},
        {"gated", "NAME", "silu, gelu or fast_gelu of one half of the columns, times the other half"},
        {"experts", "N", "So many matrices of weights, whose rows are counted on the device"},
        {"routing", "NAME", fmt::format("How rows choose experts: {} [even]", fmt::join(routings, " "))}};
}

std::unique_ptr<Task> linear_task_of(const FlagValues& values) {
    const std::vector<Flag> own = linear_flags();
    const auto given = std::ranges::find_if(own, [&](const Flag& flag) { return values.contains(flag.name); });
    if (given == own.end() && read_flag(values, "b-dtype", parse_data_type) != DataType::i4) return nullptr;
    const std::string cause = given == own.end() ? "--b-dtype i4" : fmt::format("--{}", given->name);
    constexpr std::string_view shared[] = {"m",      "n",        "k",   "dtype", "b-dtype", "out-dtype",
                                           "layout", "epilogue", "lda", "ldb",   "ldc"};
    for (const auto& [name, value] : values) {
        if (std::ranges::count(shared, name) == 0 && std::ranges::count(own, name, &Flag::name) == 0)
            invalid("--{} cannot be used with {}", name, cause);
    }
    if (read_flag(values, "layout", lower_case).value_or("rcr") != "rcr") invalid("{} needs --layout rcr", cause);
    if (values.contains("routing") && read_side(values, "experts") == 0) invalid("--routing needs --experts");
    if (values.contains("scales-by-row") && !values.contains("block-scales"))
        invalid("--scales-by-row needs --block-scales");
    LinearShape shape{.m = read_side(values, "m"),
                      .n = read_side(values, "n"),
                      .k = read_side(values, "k"),
                      .experts = read_side(values, "experts"),
                      .has_bias = read_choice(values, "epilogue", "none", "bias"),
                      .a = read_rows(values, "lda"),
                      .b = read_rows(values, "ldb"),
                      .out = read_rows(values, "ldc"),
                      .a_scales = read_scales(values)};
    if (std::int64_t matrix = 0;
        shape.experts > 0 && !shape.b.strides.empty() && !__builtin_mul_overflow(shape.n, shape.b.strides[0], &matrix))
        shape.b.strides.insert(shape.b.strides.begin(), matrix);
    return make_linear_task(read_layer(values, Activation::none), shape);
}

std::vector<NamedCommand> linear_commands() {
    const Flag input_rows{"lda", "N", "From one row of the input to the next [packed]"},
        output_rows{"ldc", "N", "The same for the output"};
    return {{"moe", "Profile a layer of gated experts, with seeded routing",
             with_linear_flags(
                 {{"tokens", "N", "Rows of the input", true},
                  {"experts", "N", "Up to 1024", true},
                  {"topk", "N", "The experts that a token chooses", true},
                  {"hidden", "N", "Columns of the input and the output", true},
                  {"inner", "N", "Columns between the two products", true},
                  {"dtype", "TYPE", "f16, bf16, or f8 with --block-scales [f16]"},
                  {"b-dtype", "TYPE", "i4, i8 or f8 for packed weights"},
                  {"out-dtype", "TYPE", "With block scales, the type of the input and the output [bf16]"},
                  input_rows,
                  output_rows},
                 {"group-size", "zero-points", "weight-format", "scale-dtype", "block-scales", "gated", "routing"}),
             moe_task_of},
            {"pack", "Profile the packing of quantised weights",
             with_linear_flags(
                 {{"n", "N", "Rows of the weights", true},
                  {"k", "N", "Their columns", true},
                  {"b-dtype", "TYPE", "i4, i8 or f8", true},
                  {"dtype", "TYPE", "Of the activations that they will meet: f16 or bf16 [f16]"}},
                 {"group-size", "zero-points", "weight-format", "scale-dtype", "act-order", "gated", "experts"}),
             pack_task_of},
            {"quantise", "Profile the quantising of activations",
             with_linear_flags({{"m", "N", "Rows", true},
                                {"k", "N", "Columns", true},
                                {"dtype", "TYPE", "f16 bf16 f32 [f16]"},
                                {"out-dtype", "TYPE", "f8 i8 [f8]"},
                                {"group-size", "N", "The columns that share a scale: 128, or 0 for all [0]"},
                                input_rows,
                                output_rows},
                               {"scales-by-row"}),
             quantise_task_of}};
}

}  // namespace ck::profiler
