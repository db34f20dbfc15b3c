// ckProfiler permute, and Composable Kernel's positional lines for it.
#include "ops/permute/permute_commands.hpp"

#include "cli/controls.hpp"
#include "cli/flag_values.hpp"
#include "ops/permute/permute_task.hpp"

namespace ck::profiler {
namespace {

using Words = std::span<const std::string>;

constexpr const char* transpose_arguments = "dtype verify init log time N C D H W";
constexpr const char* scale_arguments = "dtype verify init log time lengths inputOrder outputOrder";

std::vector<NumberedType> types() { return {{0, DataType::f32}, {1, DataType::f16}}; }

std::unique_ptr<Task> make_task(const FlagValues& values) {
    if (values.contains("out-dtype") && !values.contains("scale")) invalid("--out-dtype needs --scale");
    return std::make_unique<PermuteTask>(PermuteSettings{.type = read_type(values),
                                                         .shape = {read_sizes(values, "shape"),
                                                                   read_sizes(values, "perm"),
                                                                   {read_sizes(values, "x-strides")},
                                                                   {read_sizes(values, "y-strides")}},
                                                         .scale = read_number<float>(values, "scale"),
                                                         .out_type = read_flag(values, "out-dtype", parse_data_type)});
}

Job parse_transpose(Words words, const Options& inherited) {
    if (words.size() != 10) {
        invalid("transpose takes 10 arguments, not {}\nusage: ckProfiler transpose {}\n{}\n{}", words.size(),
                transpose_arguments, type_help(types()), controls_help);
    }
    const Sizes sides = numbers_of(words.subspan(5), "a length");
    const PermuteSettings settings{type_of(types(), words[0]), {sides, {0, 2, 3, 4, 1}}};
    const UpstreamSummary summary{fmt::format(" N = {} C = {} D = {} H = {} W = {} : {{measurement}}", sides[0],
                                              sides[1], sides[2], sides[3], sides[4])};
    return {std::make_unique<PermuteTask>(settings), with_controls(inherited, words.subspan(1)), summary};
}

Job parse_scale(Words words, const Options& inherited) {
    const std::size_t rank = words.size() > 5 ? (words.size() - 5) / 3 : 0;
    if (rank < 1 || rank > 6 || words.size() != 5 + 3 * rank) {
        invalid(
            "permute_scale takes 5 + 3 R arguments with R from 1 to 6, not {}\nusage: ckProfiler permute_scale "
            "{}\n{}\n{}\n"
            "Each order names the R axes from the slowest to the fastest",
            words.size(), scale_arguments, type_help(types()), controls_help);
    }
    const DataType type = type_of(types(), words[0]);
    const auto list = [&](std::size_t index, const char* name) {
        return numbers_of(words.subspan(5 + index * rank, rank), name);
    };
    // The input lies as the output of a permute to its order would.
    const PermuteShape stored =
        permute_shape(make_permute_problem(permute_signature(type), {list(0, "a length"), list(1, "the input order")}));
    PermuteShape shape{stored.lengths, list(2, "the output order"), {Sizes(rank)}};
    for (std::size_t place = 0; place < rank; ++place)
        shape.in.strides[stored.order[place]] = stored.out.strides[place];
    return {std::make_unique<PermuteTask>(PermuteSettings{type, shape, 2.0F}),
            with_controls(inherited, words.subspan(1)),
            UpstreamSummary{.format = "Best perf = {time:g} ms, {bandwidth:g} GB/s, {name}", .needs_timing = true}};
}

}  // namespace

NamedCommand permute_command() {
    return {"permute",
            "Profile a change of the order of axes",
            {{"shape", "N,...", "The lengths of the input, up to 8", true},
             {"perm", "N,...", "Axis i of the output is axis perm[i] of the input", true},
             {"dtype", "TYPE", "Any type [f16]"},
             {"scale", "X", "Also multiply by this"},
             {"out-dtype", "TYPE", "With --scale [that of the input]"},
             {"x-strides", "N,...", "Of the input [packed]"},
             {"y-strides", "N,...", "Of the output, in its own order [packed]"}},
            make_task};
}

std::vector<PositionalCommand> positional_permute_commands() {
    return {{"transpose", transpose_arguments, parse_transpose}, {"permute_scale", scale_arguments, parse_scale}};
}

}  // namespace ck::profiler
