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
    int code;
    const char* help;
    DataType a, b = a, out = stored_as(a);
    std::optional<DataType> a_compute{}, b_compute{};
};

struct LayoutCode {
    int code;
    const char* help;
    ConvLayout layout;
};

/// Whether a line ends in a count of slices of K.
enum class SplitArgument : std::uint8_t { none, required, in_later_releases };

struct ConvLine {
    const char* name;
    Operator op;
    std::vector<std::string_view> codes;  // the arguments before the controls
    std::vector<Types> types;
    std::vector<LayoutCode> layouts;
    SplitArgument split = SplitArgument::none;
    /// If there are several, the argument `epilogue` chooses.
    std::vector<const char*> epilogues{"none"};

    bool is_grouped() const { return std::string_view(name).starts_with("grouped"); }
    std::string arguments() const {
        constexpr const char* endings[] = {"", " splitK", " [splitK]"};
        return fmt::format("{} verify init log time {}{}", fmt::join(codes, " "), conv_arguments,
                           endings[static_cast<int>(split)]);
    }
};

const std::vector<ConvLine>& conv_lines() {
    using enum Operator;
    const auto same = [](int code, DataType type) { return Types{code, nullptr, type}; };
    const auto fp8_types = [&](int first) {
        return std::vector<Types>{same(first, f8),
                                  {first + 1, "bf8 to f8", bf8, bf8, f8},
                                  {first + 2, "f8 x bf8 to f8", f8, bf8, f8},
                                  {first + 3, "bf8 x f8 to f8", bf8, f8, f8}};
    };
    const auto grouped_layouts = [](int first) {
        return std::vector<LayoutCode>{{first, "GNHWC", ConvLayout::gnhwc},
                                       {first + 1, "NHWGC", ConvLayout::nhwc},
                                       {first + 2, "NGCHW", ConvLayout::ngchw},
                                       {first + 3, "NGCHW with GKCYX", ConvLayout::nchw}};
    };
    const std::vector<LayoutCode> plain_layouts{{0, "NCHW", ConvLayout::nchw}, {1, "NHWC", ConvLayout::nhwc}};
    const std::vector<Types> plain_types{same(0, f32), same(1, f16), same(2, bf16), same(3, i8)},
        clamped_types{same(0, f32), same(1, f16), same(2, bf16), same(8, tf32)};
    std::vector<Types> forward_types = plain_types;
    std::ranges::copy(fp8_types(4), std::back_inserter(forward_types));
    forward_types.push_back(same(8, tf32));
    const std::vector<std::string_view> usual{"dtype", "layout"}, indexed{"dtype", "layout", "index"};
    constexpr SplitArgument whole = SplitArgument::none;
    // clang-format off
    static const std::vector<ConvLine> lines{
        {"conv_fwd", conv_fwd, usual, plain_types, plain_layouts},
        {"conv_bwd_data", conv_bwd_data, usual, plain_types, plain_layouts},
        {"grouped_conv_fwd", conv_fwd, indexed, forward_types, grouped_layouts(0)},
        {"grouped_conv_fwd_clamp", conv_fwd, indexed, clamped_types, grouped_layouts(0), whole, {"clamp"}},
        // Its bias is a whole tensor.
        {"grouped_conv_fwd_bias_clamp", conv_fwd, indexed, clamped_types, grouped_layouts(0), whole, {"residual+clamp"}},
        {"grouped_conv_fwd_bilinear", conv_fwd, indexed, plain_types, grouped_layouts(0), whole, {"bilinear"}},
        {"grouped_conv_fwd_convscale_add", conv_fwd, indexed, {same(0, f8)}, {{0, "NHWGC", ConvLayout::nhwc}}, whole,
         {"conv_scale_add"}},
        {"grouped_conv_fwd_outelementop", conv_fwd, {"dtype", "epilogue", "layout"}, fp8_types(0), grouped_layouts(0),
         whole, {"conv_scale", "conv_invscale"}},
        {"grouped_conv_bwd_data", conv_bwd_data, usual, {same(0, f32), same(1, f16), same(2, bf16), same(3, tf32)},
         grouped_layouts(0), SplitArgument::in_later_releases},
        {"grouped_conv_bwd_weight", conv_bwd_weight, usual,
         {same(0, f32), same(1, f16), {2, "bf16 with f32 weights", bf16, bf16, f32},
          {3, "f16 computed in bf8 and f8", f16, f16, f16, bf8, f8}, same(4, i8), same(5, bf16), same(6, tf32)},
         grouped_layouts(1), SplitArgument::required}};
    // clang-format on
    return lines;
}

[[noreturn]] void explain(const ConvLine& line, std::size_t given) {
    std::vector<std::string> types, codes;
    for (const Types& one : line.types)
        types.push_back(fmt::format("{} {}", one.code, one.help == nullptr ? flag_value(one.a) : one.help));
    for (const LayoutCode& one : line.layouts) codes.push_back(fmt::format("{} {}", one.code, one.help));
    invalid(
        "{0} takes {1} + 6 S arguments with S from 1 to 3, not {2}\nusage: ckProfiler {0} {3}\n  dtype    {4}\n  "
        "layout   {5}\n{6}",
        line.name, line.codes.size() + (line.split == SplitArgument::required ? 10 : 9), given, line.arguments(),
        fmt::join(types, ", "), fmt::join(codes, ", "), controls_help);
}

/// A count below 1, or `all`, tries the powers of two.
std::vector<Knobs> conv_splits(const std::string& word) {
    const int slices = lower_case(word) == "all" ? 0 : parse_number<int>(word, "splitK");
    std::vector<Knobs> knobs{{.split_k = std::max(slices, 1)}};
    for (int more = 2; slices <= 0 && more <= 128; more *= 2) knobs.push_back({.split_k = more});
    return knobs;
}

Job parse_conv_line(const ConvLine& line, Words words, const Options& inherited) {
    const std::size_t before = line.codes.size() + 4;
    std::optional<ConvShape> shape = read_conv_arguments(words, before, 1);
    const bool has_split = shape.has_value();
    if (!has_split) shape = read_conv_arguments(words, before);
    if (!shape || line.split == (has_split ? SplitArgument::none : SplitArgument::required))
        explain(line, words.size());
    if (!line.is_grouped() && shape->groups != 1)
        invalid("G is {} but must be 1; use grouped_{}", shape->groups, line.name);

    // 0 if the line lacks it.
    const auto code = [&](std::string_view name) {
        const auto found = std::ranges::find(line.codes, name);
        return found == line.codes.end() ? 0 : parse_number<int>(words[found - line.codes.begin()], name);
    };
    const auto require = [&](std::string_view name, bool is_known) {
        if (!is_known) invalid("{} {}: this data_type & layout is not implemented", name, code(name));
    };
    const auto types = std::ranges::find(line.types, code("dtype"), &Types::code);
    const auto layout = std::ranges::find(line.layouts, code("layout"), &LayoutCode::code);
    require("dtype", types != line.types.end());
    require("layout", layout != line.layouts.end());
    require("index", code("index") == 0 || code("index") == 1);
    require("epilogue", code("epilogue") >= 0 && code("epilogue") < std::ssize(line.epilogues));
    const Epilogue& epilogue = find_epilogue(line.epilogues[code("epilogue")]);
    const ConvSettings settings{.op = line.op,
                                .a = types->a,
                                .b = types->b,
                                .out = types->out,
                                .shape = *shape,
                                .layout = layout->layout,
                                .epilogue = &epilogue,
                                .a_compute = types->a_compute,
                                .b_compute = types->b_compute,
                                .alpha = epilogue.name.starts_with("conv_") ? 0.0625F : 1};
    Options options = with_controls(inherited, words.subspan(line.codes.size()));
    if (has_split) options.knobs = conv_splits(words.back());
    const std::string summary =
        "Best configuration parameters:\nname: {name}\navg_time: {time:g}\ntflops: {rate:g}\nGB/s: {bandwidth:g}";
    return {std::make_unique<ConvTask>(settings), options,
            UpstreamSummary{.format = summary + (has_split ? ", SplitK {split}" : ""),
                            .split_label = has_split ? "SplitK" : "",
                            .before_count = line.is_grouped() && line.op == Operator::conv_fwd ? "ckProfiler " : ""}};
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
    for (const ConvLine& line : conv_lines()) {
        commands.push_back({line.name, line.arguments(), [&line](Words words, const Options& options) {
                                return parse_conv_line(line, words, options);
                            }});
    }
    for (const char* name : {"conv_fwd_bias_relu", "conv_fwd_bias_relu_add"}) {
        commands.push_back({name, fused_arguments,
                            [name](Words words, const Options& options) { return parse_fused(name, words, options); }});
    }
    return commands;
}

}  // namespace ck::profiler
