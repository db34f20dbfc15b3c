// Composable Kernel's positional convolution lines.
#include "cli/controls.hpp"
#include "cli/flag_values.hpp"
#include "ops/conv/conv_commands.hpp"
#include "ops/conv/conv_task.hpp"

namespace ck::profiler {
namespace {

using enum DataType;
using Words = std::span<const std::string>;

struct Types {
    const char* help;
    DataType a, b = a, out = a;
    std::optional<DataType> a_compute{}, b_compute{};
};

struct GroupedLine {
    const char* name;
    Operator op;
    std::vector<std::string_view> codes;  // the arguments before the controls
    std::vector<Types> types;
    int first_layout;  // the code of GN. NG and NC follow
    int layouts;

    bool has_split() const { return op == Operator::conv_bwd_weight; }
    std::string arguments() const {
        return fmt::format("{} verify init log time {}{}", fmt::join(codes, " "), conv_arguments,
                           has_split() ? " splitK" : "");
    }
};

const std::vector<GroupedLine>& grouped_lines() {
    const Types single{"f32", f32}, half{"f16", f16}, brain{"bf16", bf16}, bytes{"i8", i8};
    const Types e4_e4{"f8", f8}, e5_e5{"bf8 to f8", bf8, bf8, f8}, e4_e5{"f8 x bf8 to f8", f8, bf8, f8},
        e5_e4{"bf8 x f8 to f8", bf8, f8, f8};
    static const std::vector<GroupedLine> lines{
        {"grouped_conv_fwd",
         Operator::conv_fwd,
         {"dtype", "layout", "index"},
         {single, half, brain, bytes, e4_e4, e5_e5, e4_e5, e5_e4},
         0,
         3},
        {"grouped_conv_fwd_outelementop",
         Operator::conv_fwd,
         {"dtype", "epilogue", "layout"},
         {e4_e4, e5_e5, e4_e5, e5_e4},
         0,
         2},
        {"grouped_conv_bwd_data", Operator::conv_bwd_data, {"dtype", "layout"}, {single, half, brain}, 0, 2},
        {"grouped_conv_bwd_weight",
         Operator::conv_bwd_weight,
         {"dtype", "layout"},
         {single,
          half,
          {"bf16 with f32 weights", bf16, bf16, f32},
          {"f16 computed in bf8 and f8", f16, f16, f16, bf8, f8},
          bytes,
          brain},
         1,
         3}};
    return lines;
}

constexpr std::array layouts{ConvLayout::gnhwc, ConvLayout::nhwc, ConvLayout::ngchw};

[[noreturn]] void explain(const GroupedLine& line, std::size_t given) {
    constexpr std::array upstream_layouts{"GNHWC", "NHWGC", "NGCHW"};
    std::vector<std::string> types, codes;
    for (const Types& one : line.types) types.push_back(fmt::format("{} {}", types.size(), one.help));
    for (int i = 0; i < line.layouts; ++i)
        codes.push_back(fmt::format("{} {}", line.first_layout + i, upstream_layouts[i]));
    invalid(
        "{0} takes {1} + 6 S arguments with S from 1 to 3, not {2}\nusage: ckProfiler {0} {3}\n  dtype    {4}\n  "
        "layout   {5}\n{6}",
        line.name, line.codes.size() + (line.has_split() ? 10 : 9), given, line.arguments(), fmt::join(types, ", "),
        fmt::join(codes, ", "), controls_help);
}

Job parse_grouped(const GroupedLine& line, Words words, const Options& inherited) {
    const std::optional<ConvShape> shape = read_conv_arguments(words, line.codes.size() + 4, line.has_split() ? 1 : 0);
    if (!shape) explain(line, words.size());
    // Nothing if the line lacks it.
    const auto code = [&](std::string_view name, int first, std::int64_t count) -> std::optional<int> {
        const auto found = std::ranges::find(line.codes, name);
        if (found == line.codes.end()) return std::nullopt;
        const int value = parse_number<int>(words[found - line.codes.begin()], name);
        if (value < first || value >= first + count)
            invalid("{} {}: this data_type & layout is not implemented", name, value);
        return value - first;
    };
    code("index", 0, 2);
    const Types& types = line.types[code("dtype", 0, std::ssize(line.types)).value_or(0)];
    ConvSettings settings{.op = line.op,
                          .a = types.a,
                          .b = types.b,
                          .out = types.out,
                          .shape = *shape,
                          .layout = layouts[code("layout", line.first_layout, line.layouts).value_or(0)],
                          .a_compute = types.a_compute,
                          .b_compute = types.b_compute};
    if (const std::optional<int> epilogue = code("epilogue", 0, 2)) {
        settings.epilogue = &find_epilogue(*epilogue == 0 ? "conv_scale" : "conv_invscale");
        settings.alpha = 0.0625;
    }
    Options options = with_controls(inherited, words.subspan(line.codes.size()));
    if (line.has_split()) {
        const int slices = parse_number<int>(words.back(), "splitK");
        options.knobs = {{.split_k = std::max(slices, 1)}};
        for (int more = 2; slices <= 0 && more <= 128; more *= 2) options.knobs.push_back({.split_k = more});
    }
    const std::string summary =
        "Best configuration parameters:\nname: {name}\navg_time: {time:g}\ntflops: {rate:g}\nGB/s: {bandwidth:g}";
    return {std::make_unique<ConvTask>(settings), options,
            UpstreamSummary{.format = summary + (line.has_split() ? ", SplitK {split}" : ""),
                            .split_label = line.has_split() ? "SplitK" : "",
                            .before_count = line.op == Operator::conv_fwd ? "ckProfiler " : ""}};
}

constexpr const char* fused_arguments =
    "dtype inLayout weiLayout outLayout verify init log time N K C Y X Hi Wi Sy Sx Dy Dx leftY leftX rightY rightX";

Job parse_fused(std::string_view name, Words words, const Options& inherited) {
    if (words.size() != 23) {
        invalid(
            "{0} takes 23 arguments, not {1}\nusage: ckProfiler {0} {2}\n  The first four are 1: f16, NHWC, KYXC, "
            "NHWK\n{3}",
            name, words.size(), fused_arguments, controls_help);
    }
    if (numbers_of(words.first(4), "dtype or a layout") != Sizes(4, 1))
        invalid("{}: this data_type & layout is not implemented", fmt::join(words.first(4), " "));
    std::vector<std::string> geometry{"2", "1"};
    geometry.insert(geometry.end(), words.begin() + 8, words.end());
    const ConvSettings settings{.shape = read_conv_arguments(geometry, 0).value_or(ConvShape{}),
                                .epilogue = &find_epilogue(name.ends_with("add") ? "bias_relu_add" : "bias_relu")};
    return {std::make_unique<ConvTask>(settings), with_controls(inherited, words.subspan(4)),
            UpstreamSummary{.format = "Best Perf: {measurement}"}};
}

}  // namespace

std::vector<PositionalCommand> positional_conv_commands() {
    std::vector<PositionalCommand> commands;
    for (const GroupedLine& line : grouped_lines()) {
        commands.push_back({line.name, line.arguments(), [&line](Words words, const Options& options) {
                                return parse_grouped(line, words, options);
                            }});
    }
    for (const char* name : {"conv_fwd_bias_relu", "conv_fwd_bias_relu_add"}) {
        commands.push_back({name, fused_arguments,
                            [name](Words words, const Options& options) { return parse_fused(name, words, options); }});
    }
    return commands;
}

}  // namespace ck::profiler
