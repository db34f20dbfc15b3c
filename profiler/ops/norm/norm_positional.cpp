// Composable Kernel's lines for norms, softmax and reductions.
#include "cli/controls.hpp"
#include "cli/flag_values.hpp"
#include "ops/norm/norm_commands.hpp"
#include "ops/norm/tasks.hpp"

namespace ck::profiler {
namespace {

using LineWords = std::span<const std::string>;

constexpr const char* best_perf = "best perf = {time:g} ms, {bandwidth:g} GB/s, {name}";

Job timed_job(std::unique_ptr<Task> task, const Options& options, std::string format) {
    return {std::move(task), options,
            UpstreamSummary{.format = std::move(format), .needs_timing = true, .has_flop = false}};
}

/// After dtype and the controls come flags, each with any number of words.
std::map<std::string, Sizes> read_lists(LineWords words, const std::vector<std::string>& known, const char* usage) {
    constexpr std::size_t before = 5;
    std::map<std::string, Sizes> lists;
    for (std::size_t i = before, flag = 0; i < words.size(); ++i) {
        if (std::ranges::count(known, words[i]) > 0) flag = i;
        if (flag == 0) invalid("'{}' is not one of {}\nthe arguments are: {}", words[i], fmt::join(known, " "), usage);
        if (flag != i) lists[words[flag]].push_back(parse_number<std::int64_t>(words[i], words[flag]));
    }
    if (!lists.contains("--length")) invalid("--length is missing\nthe arguments are: {}\n{}", usage, controls_help);
    return lists;
}

enum class NormPass : std::uint8_t { forward, data, gamma_beta };

PositionalCommand layer_or_group_command(const char* name, bool is_group, NormPass pass) {
    const char* const usage = is_group                    ? "dtype verify init log time --length N H W G C"
                              : pass == NormPass::forward ? "dtype verify init log time --length M N | N H W C"
                                                          : "dtype verify init log time --length M N";
    const auto parse = [=](LineWords words, const Options& inherited) {
        const Sizes lengths = read_lists(words, {"--length"}, usage).at("--length");
        const std::size_t rank = lengths.size();
        if (is_group ? rank != 5 : rank != 2 && (rank != 4 || pass != NormPass::forward))
            invalid("--length has {} values\nthe arguments are: {}", rank, usage);
        const DataType type = type_of({{0, DataType::f16}, {1, DataType::f32}}, words[0]);
        NormShape shape =
            is_group ? NormShape{lengths, {1, 2, 4}, {3, 4}} : layer_norm_shape(lengths, static_cast<int>(rank) - 1);
        shape.mean = shape.inverse_deviation = type;
        if (pass != NormPass::gamma_beta) shape.weight = type;
        if (pass == NormPass::forward) shape.bias = type;
        if (pass == NormPass::gamma_beta) shape.weight_gradient = shape.bias_gradient = type;
        shape.has_output = pass != NormPass::gamma_beta;
        auto task = std::make_unique<NormTask>(pass == NormPass::forward
                                                   ? norm_signature(NormKind::centred, type)
                                                   : norm_backward_signature(NormKind::centred, type, type),
                                               shape, Constants{.epsilon = is_group ? 1e-6F : 1e-4F});
        const Sizes reduced = pass == NormPass::gamma_beta ? axes_of(lengths, shape.parameter_axes) : shape.axes;
        const std::string start = fmt::format("length = {}", fmt::join(lengths, ",")),
                          axes = fmt::format(", reduce dims {}\n", fmt::join(reduced, ","));
        const std::string summary =
            pass != NormPass::forward ? start + axes + "best perf = {time:g} ms, {bandwidth:g} GB/s,{name}"
            : is_group                ? start + "\n" + best_perf
                                      : fmt::format("{}, stride = {}{}{}", start,
                                                    fmt::join(norm_shape(task->problem()).x.strides, ","), axes, best_perf);
        return timed_job(std::move(task), with_controls(inherited, words.subspan(1)), summary);
    };
    return {name, usage, parse};
}

constexpr const char* softmax_usage =
    "dtype verify init log time --length ... --reduce ... [--stride ...] [--alpha N] [--beta N]";

Job parse_softmax(LineWords words, const Options& inherited) {
    auto lists = read_lists(words, {"--length", "--stride", "--reduce", "--alpha", "--beta"}, softmax_usage);
    if (!lists.contains("--reduce")) invalid("--reduce is missing\nthe arguments are: {}", softmax_usage);
    const DataType type = type_of({{0, DataType::f32}, {1, DataType::f16}}, words[0]);
    const Constants constants{double(lists.try_emplace("--alpha", Sizes{1}).first->second[0]),
                              double(lists.try_emplace("--beta", Sizes{0}).first->second[0])};
    const TensorStorage storage{lists["--stride"]};
    auto task = std::make_unique<SoftmaxTask>(softmax_signature(SoftmaxKind::plain, type),
                                              SoftmaxShape{lists["--length"], lists["--reduce"], storage, {}, storage},
                                              constants);
    const std::string summary = fmt::format(
        "Best Perf for datatype = {0}_{0}, length = {1}, stride = {2}, reduce dims {3}, alpha = {4:g}, beta = {5:g}, "
        "{{time:g}} ms, {{bandwidth:g}} GB/s, {{name}}",
        to_string(type), fmt::join(lists["--length"], ","), fmt::join(softmax_shape(task->problem()).a.strides, ","),
        fmt::join(lists["--reduce"], ","), constants.alpha, constants.beta);
    return timed_job(std::move(task), with_controls(inherited, words.subspan(1)), summary);
}

/// A line in the manner of getopt, whose last two other words are init and time.
class FlaggedLine {
public:
    /// Each long flag maps to its short form. One that has none is a switch.
    FlaggedLine(LineWords words, std::map<std::string, std::string> flags, std::size_t others, const char* usage) {
        flags.insert({{"--reduceDims", "-R"}, {"--verify", "-v"}, {"--dumpout", "-o"}});
        for (std::size_t i = 0; i < words.size(); ++i) {
            const std::string& word = words[i];
            const auto flag =
                std::ranges::find_if(flags, [&](const auto& one) { return one.first == word || one.second == word; });
            if (flag == flags.end() || word.empty()) {
                rest.push_back(word);
            } else if (flag->second.empty()) {
                values[word];
            } else if (++i < words.size()) {
                values[flag->second] = words[i];
            }
        }
        if (rest.size() != others || !values.contains("-D") || !values.contains("-R"))
            invalid("the line needs -D, -R and {} other words\nthe arguments are: {}", others, usage);
    }

    Sizes list(const char* flag) const { return parse_list<std::int64_t>(values.at(flag), flag); }
    int number(const char* flag) const { return values.contains(flag) ? parse_number<int>(values.at(flag), flag) : 0; }
    bool is_set(std::size_t other) const { return parse_number<int>(rest[other], "a switch") != 0; }

    Options options(Options inherited) const {
        const int init = parse_number<int>(rest.end()[-2], "init");
        inherited.verify &= number("-v") != 0;
        inherited.fill = init < 2 ? Fill::ones : init == 2 ? Fill::small_integers : Fill::uniform;
        inherited.time &= is_set(rest.size() - 1);
        return inherited;
    }

    FlagValues values;
    std::vector<std::string> rest;
};

enum class BatchPass : std::uint8_t { inference, backward, forward };

PositionalCommand batch_command(const char* name, BatchPass pass, const char* usage) {
    const auto parse = [=](LineWords words, const Options& inherited) {
        const FlaggedLine line(words, {{"--inOutLengths", "-D"}}, 3 + static_cast<std::size_t>(pass), usage);
        const DataType type =
            type_of({{0, DataType::f16}, {1, DataType::f32}, {5, DataType::bf16}, {6, DataType::f64}}, line.rest[0]);
        const DataType wide = type == DataType::f64 ? type : DataType::f32;
        NormShape shape{.lengths = line.list("-D"),
                        .axes = line.list("-R"),
                        .weight = type,
                        .uses_running = pass == BatchPass::inference,
                        .is_running_biased = true};
        shape.parameter_axes = axes_of(shape.lengths, shape.axes);
        if (pass == BatchPass::backward || (pass == BatchPass::forward && line.is_set(2)))
            shape.mean = shape.inverse_deviation = wide;
        if (pass == BatchPass::inference || (pass == BatchPass::forward && line.is_set(1))) shape.running = wide;
        if (pass == BatchPass::backward) shape.weight_gradient = shape.bias_gradient = wide;
        if (pass != BatchPass::backward) shape.bias = type;
        const Signature signature = pass == BatchPass::backward ? norm_backward_signature(NormKind::centred, type, wide)
                                                                : norm_signature(NormKind::centred, type);
        return timed_job(std::make_unique<NormTask>(signature, shape), line.options(inherited), best_perf);
    };
    return {name, usage, parse};
}

constexpr const char* reduce_usage =
    "[--half|--bf16|--double|--int8] -D lengths -R axes [-O op] [-C type] [-I 0|1] [-N 0|1] [-S alpha,beta] [-v 0|1] "
    "init time";

Job parse_reduce(LineWords words, const Options& inherited) {
    const FlaggedLine line(words,
                           {{"--inLengths", "-D"},
                            {"--reduceOp", "-O"},
                            {"--compType", "-C"},
                            {"--outType", "-W"},
                            {"--nanOpt", "-N"},
                            {"--indicesOpt", "-I"},
                            {"--scales", "-S"},
                            {"--half", ""},
                            {"--bf16", ""},
                            {"--double", ""},
                            {"--int8", ""}},
                           2, reduce_usage);
    const std::map<int, const char*> operations{{0, "sum"},  {2, "min"},   {3, "max"},  {4, "amax"},
                                                {5, "mean"}, {6, "norm1"}, {7, "norm2"}};
    const int code = line.number("-O");
    if (!operations.contains(code)) invalid("-O is {} but must be 0 or from 2 to 7", code);
    const auto has = [&](const char* flag) { return line.values.contains(flag); };
    const DataType type = has("--half")     ? DataType::f16
                          : has("--bf16")   ? DataType::bf16
                          : has("--double") ? DataType::f64
                          : has("--int8")   ? DataType::i8
                                            : DataType::f32;
    const bool is_extreme = code >= 2 && code <= 4;
    Signature signature = reduce_signature(operations.at(code), type, type);
    if (type == DataType::f32 && line.number("-C") == 6 && !is_extreme) signature.a_compute = DataType::f64;
    ReduceShape shape{.lengths = line.list("-D"), .axes = line.list("-R"), .propagate_nan = line.number("-N") != 0};
    if (line.number("-I") != 0) shape.indices = DataType::i32;
    const std::vector<double> scales =
        has("-S") ? parse_list<double>(line.values.at("-S"), "-S") : std::vector{1.0, 0.0};
    if (scales.size() != 2) invalid("-S has {} values but takes alpha and beta", scales.size());
    return timed_job(std::make_unique<ReduceTask>(signature, shape, Constants{scales[0], scales[1]}),
                     line.options(inherited), "Best Perf: {time:g} ms, {bandwidth:g} GB/s");
}

}  // namespace

std::vector<PositionalCommand> positional_norm_commands() {
    return {layer_or_group_command("layernorm_fwd", false, NormPass::forward),
            layer_or_group_command("layernorm_bwd_data", false, NormPass::data),
            layer_or_group_command("layernorm_bwd_gamma_beta", false, NormPass::gamma_beta),
            layer_or_group_command("groupnorm", true, NormPass::forward),
            layer_or_group_command("groupnorm_bwd_data", true, NormPass::data),
            layer_or_group_command("groupnorm_bwd_gamma_beta", true, NormPass::gamma_beta),
            batch_command("bnorm_fwd", BatchPass::forward,
                          "-D lengths -R axes [-v 0|1] dtype updateRunning save init time"),
            batch_command("bnorm_bwd", BatchPass::backward, "-D lengths -R axes [-v 0|1] dtype useSaved init time"),
            batch_command("bnorm_infer", BatchPass::inference, "-D lengths -R axes [-v 0|1] dtype init time"),
            {"softmax", softmax_usage, parse_softmax},
            {"reduce", reduce_usage, parse_reduce, {"-D", "--inLengths"}}};
}

}  // namespace ck::profiler
