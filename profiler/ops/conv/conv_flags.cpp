// ckProfiler conv with named flags.
#include "cli/epilogue_flags.hpp"
#include "ops/conv/conv_commands.hpp"
#include "ops/conv/conv_task.hpp"
#include "ops/gemm/gemm_task.hpp"

namespace ck::profiler {
namespace {

constexpr std::array<std::string_view, 3> direction_names{"fwd", "bwd_data", "bwd_weight"};
constexpr std::array directions{Operator::conv_fwd, Operator::conv_bwd_data, Operator::conv_bwd_weight};
constexpr std::array<std::string_view, 4> layout_names{"nhwc", "gnhwc", "nchw", "ngchw"};

/// The first if the flag is absent.
std::size_t read_index(const FlagValues& values, std::string_view flag, std::span<const std::string_view> names) {
    const std::string word = read_flag(values, flag, lower_case).value_or(std::string(names[0]));
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) invalid("--{} is '{}' but must be one of: {}", flag, word, fmt::join(names, " "));
    return found - names.begin();
}

ConvShape read_shape(const FlagValues& values) {
    ConvShape shape{.groups = read_number(values, "groups").value_or(1), .n = read_number(values, "n").value_or(0)};
    const auto per_group = [&](std::string_view flag) {
        const std::int64_t total = read_number(values, flag).value_or(0),
                           groups = std::max<std::int64_t>(shape.groups, 1);
        if (total % groups != 0)
            invalid("--{} is {} but must be a multiple of --groups, which is {}", flag, total, groups);
        return total / groups;
    };
    shape.c = per_group("c");
    shape.k = per_group("k");
    read_window(values, "filter", shape.input, shape.filter, shape.output);
    shape.x.strides = read_sizes(values, "x-strides");
    shape.w.strides = read_sizes(values, "w-strides");
    shape.y.strides = read_sizes(values, "y-strides");
    return shape;
}

std::unique_ptr<Task> make_conv_task(const FlagValues& values) {
    const auto type = [&](std::string_view flag) { return read_flag(values, flag, parse_data_type); };
    const DataType a = type("dtype").value_or(DataType::f16), b = type("b-dtype").value_or(a);
    return std::make_unique<ConvTask>(
        ConvSettings{.op = directions[read_index(values, "dir", direction_names)],
                     .a = a,
                     .b = b,
                     .out = type("out-dtype").value_or(default_output_type(a, b)),
                     .shape = read_shape(values),
                     .layout = static_cast<ConvLayout>(read_index(values, "layout", layout_names)),
                     .epilogue = &read_epilogue(values),
                     .d_type = type("d-dtype"),
                     .a_compute = type("a-compute"),
                     .b_compute = type("b-compute"),
                     .alpha = read_number<float>(values, "alpha").value_or(1),
                     .beta = read_number<float>(values, "beta").value_or(1)});
}

}  // namespace

std::string conv_line_of(const ConvSettings& given, const ConvShape& settled) {
    std::string line =
        fmt::format("conv --dir {} --dtype {} --n {} --c {} --k {}",
                    direction_names[std::ranges::find(directions, given.op) - directions.begin()], flag_value(given.a),
                    settled.n, settled.c * settled.groups, settled.k * settled.groups) +
        window_flags("filter", settled.input, settled.filter) + sizes_flag("output", given.shape.output) +
        sizes_flag("x-strides", given.shape.x.strides) + sizes_flag("w-strides", given.shape.w.strides) +
        sizes_flag("y-strides", given.shape.y.strides);
    const auto add = [&](bool differs, std::string_view flag, const auto& value) {
        if (differs) line += fmt::format(" --{} {}", flag, value);
    };
    const auto add_type = [&](std::string_view flag, std::optional<DataType> type) {
        add(type.has_value(), flag, flag_value(type.value_or(given.a)));
    };
    add(settled.groups != 1, "groups", settled.groups);
    add(given.layout != ConvLayout::nhwc, "layout", layout_names[static_cast<int>(given.layout)]);
    add(given.b != given.a, "b-dtype", flag_value(given.b));
    add(given.out != default_output_type(given.a, given.b), "out-dtype", flag_value(given.out));
    add_type("d-dtype", given.d_type);
    add_type("a-compute", given.a_compute);
    add_type("b-compute", given.b_compute);
    add(given.epilogue->name != "none", "epilogue", given.epilogue->name);
    add(given.alpha != 1 && takes_alpha(*given.epilogue), "alpha", given.alpha);
    add(given.beta != 1 && takes_beta(*given.epilogue), "beta", given.beta);
    return line;
}

NamedCommand conv_command() {
    return {"conv",
            "Profile a grouped convolution",
            {{"n", "N", "Images", true},
             {"c", "N", "Channels of x, in all groups", true},
             {"k", "N", "Channels of y, in all groups", true},
             {"input", "N,...", "One to three spatial lengths, the slowest first", true},
             {"filter", "N,...", "Its lengths. In any such list, one value serves every axis", true},
             {"dir", "DIR", "fwd, bwd_data or bwd_weight [fwd]"},
             {"groups", "N", "[1]"},
             {"stride", "N,...", "[1]"},
             {"pad", "N,...", "On the left [0]"},
             {"pad-right", "N,...", "[as --pad]"},
             {"dilation", "N,...", "[1]"},
             {"output", "N,...", "The lengths of y [as many as fit]"},
             {"layout", "LAYOUT", "nhwc, gnhwc, nchw, or ngchw with a channels-last filter [nhwc]"},
             {"x-strides", "N,...", "G, N, C, spatial [by --layout]"},
             {"w-strides", "N,...", "G, K, C, filter"},
             {"y-strides", "N,...", "G, N, K, spatial"},
             {"dtype", "TYPE", "Of A and B: f16 bf16 f32 tf32 i8 f8 bf8 [f16]"},
             {"b-dtype", "TYPE", "Of w, or backward for weights of x [as --dtype]"},
             {"out-dtype", "TYPE", "[i32 for i8, bf16 for fp8, else as --dtype]"},
             {"d-dtype", "TYPE", "Of the epilogue's tensors [as the result]"},
             {"a-compute", "TYPE", "A narrower type to which A is rounded first"},
             {"b-compute", "TYPE", "The same for B"},
             {"epilogue", "NAME", epilogue_help() + " [none]"},
             {"alpha", "X", "The factor of the sum in a fusion, bilinear, alpha, conv_* and truncate* [1]"},
             {"beta", "X", "The factor of D [1]"}},
            make_conv_task};
}

}  // namespace ck::profiler
