// Composable Kernel's positional lines for pooling, im2col and col2im.
#include <fmt/ranges.h>

#include "cli/controls.hpp"
#include "ops/window/window_commands.hpp"
#include "ops/window/window_tasks.hpp"

namespace ck::profiler {
namespace {

using enum DataType;
using Words = std::span<const std::string>;

struct PositionalPool {
    const char* name;
    std::size_t rank;
    PoolMode mode;
    Direction direction;
    std::vector<NumberedType> types;
    /// The positional arguments of the line that has none.
    std::vector<std::string> defaults;

    std::string arguments() const {
        const char* more[] = {"", " returnIndex", " returnIndex reduce"};
        return fmt::format("dtype verify init log time{} --length --wsize --wstride --wdilation --pad1 --pad2",
                           more[defaults.size() - 5]);
    }
};

const std::vector<PositionalPool>& positional_pools() {
    constexpr Direction forward = Direction::forward, backward = Direction::backward;
    static const std::vector<NumberedType> floats{{0, f16}, {1, f32}, {5, bf16}},
        all{{0, f16}, {1, f32}, {3, i8}, {5, bf16}, {7, f8}};
    static const std::vector<PositionalPool> pools{
        {"max_pool2d_fwd",
         2,
         PoolMode::max,
         forward,
         {{0, f32}, {1, bf16}, {2, f16}, {3, i8}, {4, f8}},
         {"0", "1", "0", "0", "1", "0"}},
        {"pool3d_fwd", 3, PoolMode::max, forward, all, {"0", "1", "0", "0", "1", "0", "0"}},
        {"max_pool2d_bwd",
         2,
         PoolMode::max,
         backward,
         {{0, f16}, {1, f32}, {3, i8}, {5, bf16}},
         {"0", "1", "2", "0", "1"}},
        {"avg_pool2d_bwd", 2, PoolMode::average, backward, all, {"7", "1", "2", "0", "1"}},
        {"max_pool3d_bwd", 3, PoolMode::max, backward, floats, {"0", "1", "0", "0", "1"}},
        {"avg_pool3d_bwd", 3, PoolMode::average, backward, floats, {"0", "1", "0", "0", "1"}}};
    return pools;
}

bool is_option(const std::string& word) { return word.starts_with("--"); }

PoolShape read_options(const PositionalPool& op, Words words, const std::string& usage) {
    const auto option = [&](std::string_view name, std::size_t count) {
        const auto found = std::ranges::find(words, name);
        if (found == words.end() ||
            std::cmp_not_equal(std::find_if(found + 1, words.end(), is_option) - found - 1, count)) {
            invalid("{} needs {} with {} values\n{}", op.name, name, count, usage);
        }
        return numbers_of({found + 1, count}, name);
    };
    const Sizes lengths = option("--length", op.rank + 2);
    const Window window{option("--wsize", op.rank), option("--wstride", op.rank), option("--wdilation", op.rank),
                        option("--pad1", op.rank), option("--pad2", op.rank)};
    if (std::ranges::count_if(words, is_option) != 6) invalid("{} takes six options, each once\n{}", op.name, usage);
    return {.n = lengths[0], .c = lengths[1], .input = {lengths.begin() + 2, lengths.end()}, .window = window};
}

Job parse_pool(const PositionalPool& op, Words words, const Options& inherited) {
    const std::string usage = fmt::format(
        "usage: ckProfiler {} {}\n{}\n{}\n--length is N C and the spatial lengths. For named flags, see ckProfiler "
        "pool --help",
        op.name, op.arguments(), type_help(op.types), controls_help);
    const Sizes ones(op.rank, 1), twos(op.rank, 2);
    PoolShape shape{.n = 2, .c = 32, .input = Sizes(op.rank, 30), .window = {twos, twos, ones, ones, ones}};
    if (words.empty()) {
        words = op.defaults;
    } else if (std::cmp_less(std::ranges::find_if(words, is_option) - words.begin(), op.defaults.size())) {
        invalid("{} takes {} arguments before its options\n{}", op.name, op.defaults.size(), usage);
    } else {
        shape = read_options(op, words, usage);
    }
    PoolMode mode = op.mode;
    if (op.defaults.size() > 5 && parse_number<int>(words[5], "returnIndex") != 0) mode = PoolMode::max_with_indices;
    if (op.defaults.size() > 6) {
        const int reduce = parse_number<int>(words[6], "reduce");
        if (reduce != 0 && reduce != 1) invalid("reduce is {} but must be 0 (max) or 1 (average)", reduce);
        if (reduce == 1) mode = PoolMode::average;
    }
    auto task = std::make_unique<PoolTask>(PoolSettings{type_of(op.types, words[0]), mode, op.direction, shape});
    const std::string summary =
        fmt::format("length = {}\nbest perf = {{measurement}}", fmt::join(task->inputs()[0].lengths, ","));
    return {std::move(task), with_controls(inherited, words.subspan(1)),
            UpstreamSummary{.format = summary, .needs_timing = true, .has_flop = false}};
}

constexpr const char* rearrange_arguments =
    "dtype layout verify init log time direction S G N K C filter input strides dilations left right";

/// Puts the groups between the pixels and the channels of the image, and between the rows and the columns of the
/// matrix.
void interleave_groups(UnfoldShape& shape, const Signature& signature) {
    const UnfoldShape packed = unfold_shape(make_unfold_problem(signature, shape));
    shape.image.strides = packed.image.strides;
    for (std::int64_t& stride : shape.image.strides) stride *= shape.groups;
    shape.image.strides[0] = shape.c;
    shape.image.strides[2] = 1;
    shape.matrix.strides = {packed.matrix.strides[1], packed.matrix.strides[1] * shape.groups, 1};
}

Job parse_rearrange(Words words, const Options& inherited) {
    static const std::vector<NumberedType> types{{0, f32}, {1, f16}, {2, bf16}, {3, i8}};
    const std::optional<ConvShape> conv = read_conv_arguments(words, 7);
    if (!conv) {
        invalid(
            "conv_tensor_rearrange takes 12 + 6 S arguments with S from 1 to 3, not {}\nusage: ckProfiler "
            "conv_tensor_rearrange {}\n{}\n"
            "  layout   0 GNHWC, 1 NHWGC\n{}\n  direction  0 image to column, 1 column to image",
            words.size(), rearrange_arguments, type_help(types), controls_help);
    }
    const int layout = parse_number<int>(words[1], "layout"), direction = parse_number<int>(words[6], "direction");
    if (layout != 0 && layout != 1) invalid("layout {}: this data_type & layout is not implemented", layout);
    if (direction != 0 && direction != 1) invalid("direction is {} but must be 0 or 1", direction);
    UnfoldShape shape{.groups = conv->groups, .n = conv->n, .c = conv->c, .input = conv->input, .window = conv->filter};
    const Signature signature = (direction == 0 ? im2col_signature : col2im_signature)(type_of(types, words[0]));
    if (layout == 1) interleave_groups(shape, signature);
    auto task = std::make_unique<UnfoldTask>(signature, shape);
    const UpstreamSummary summary{
        .format = "Best configuration parameters:\nname: {name}\navg_time: {time:g}\nGB/s: {bandwidth:g}",
        .has_flop = false,
        .bytes = 2.0 * double(task->matrix().count()) * size_of(signature.out.type)};
    return {std::move(task), with_controls(inherited, words.subspan(2)), summary};
}

}  // namespace

std::vector<PositionalCommand> positional_window_commands() {
    std::vector<PositionalCommand> commands;
    for (const PositionalPool& op : positional_pools()) {
        commands.push_back({op.name, op.arguments(),
                            [&op](Words words, const Options& options) { return parse_pool(op, words, options); }});
    }
    commands.push_back({"conv_tensor_rearrange", rearrange_arguments, parse_rearrange});
    return commands;
}

}  // namespace ck::profiler
