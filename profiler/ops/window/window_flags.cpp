// ckProfiler pool, im2col and col2im with named flags.
#include "cli/flag_values.hpp"
#include "cli/packed_strides.hpp"
#include "ops/window/window_commands.hpp"
#include "ops/window/window_tasks.hpp"

namespace ck::profiler {
namespace {

/// Fills in what the two shapes share.
template <class Shape>
Shape read_shape(const FlagValues& values) {
    Shape shape;
    shape.n = read_number(values, "n").value_or(0);
    shape.c = read_number(values, "c").value_or(0);
    read_window(values, "window", shape.input, shape.window, shape.output);
    return shape;
}

std::unique_ptr<Task> make_pool_task(const FlagValues& values) {
    const bool is_average = read_choice(values, "mode", "max", "avg");
    for (const char* flag : {"indices", "pixel-indices", "propagate-nan", "skip-nan"}) {
        if (is_average && values.contains(flag)) invalid("--{} needs --mode max", flag);
    }
    if (!is_average && values.contains("exclude-pad")) invalid("--exclude-pad needs --mode avg");
    auto shape = read_shape<PoolShape>(values);
    if (shape.window.strides.empty()) shape.window.strides = shape.window.lengths;
    shape.x.strides = read_sizes(values, "x-strides");
    shape.y.strides = read_sizes(values, "y-strides");
    shape.propagate_nan = !values.contains("skip-nan");
    if (!shape.propagate_nan && values.contains("propagate-nan")) invalid("--skip-nan contradicts --propagate-nan");
    shape.count_include_pad = !values.contains("exclude-pad");
    PoolSettings settings{
        .type = read_type(values),
        .mode = is_average                                                       ? PoolMode::average
                : values.contains("indices") || values.contains("pixel-indices") ? PoolMode::max_with_indices
                                                                                 : PoolMode::max,
        .direction = read_choice(values, "dir", "fwd", "bwd") ? Direction::backward : Direction::forward,
        .shape = shape,
        .is_flat = values.contains("flat"),
        .numbers_pixels = values.contains("pixel-indices")};
    if (read_choice(values, "layout", "nhwc", "nchw")) {
        const auto channels_first = [&](Sizes lengths) {
            lengths.insert(lengths.begin(), {shape.n, shape.c});
            return packed_image_strides(lengths, false);
        };
        if (shape.x.strides.empty()) settings.shape.x.strides = channels_first(shape.input);
        if (shape.y.strides.empty()) settings.shape.y.strides = channels_first(PoolTask(settings).shape().output);
    }
    return std::make_unique<PoolTask>(settings);
}

template <Operator Op>
std::unique_ptr<Task> make_unfold_task(const FlagValues& values) {
    auto shape = read_shape<UnfoldShape>(values);
    shape.groups = read_number(values, "groups").value_or(1);
    shape.image.strides = read_sizes(values, "x-strides");
    shape.matrix.strides = read_sizes(values, "y-strides");
    return std::make_unique<UnfoldTask>(strided_signature(Op, read_type(values), read_type(values)), shape);
}

std::vector<Flag> with_window_flags(const std::vector<Flag>& own) {
    std::vector<Flag> flags{{"n", "N", "Images", true},
                            {"c", "N", "Channels", true},
                            {"input", "N,...", "One to three spatial lengths, the slowest first", true},
                            {"pad", "N,...", "On the left [0]"},
                            {"pad-right", "N,...", "[as --pad]"},
                            {"dilation", "N,...", "[1]"},
                            {"output", "N,...", "The number of windows [as many as fit]"},
                            {"dtype", "TYPE", "f16 bf16 f32 i8 f8 [f16]"}};
    flags.insert(flags.end(), own.begin(), own.end());
    return flags;
}

}  // namespace

std::vector<NamedCommand> window_commands() {
    const std::vector<Flag> unfold =
        with_window_flags({{"window", "N,...", "Its lengths. In any such list, one value serves every axis", true},
                           {"stride", "N,...", "[1]"},
                           {"groups", "N", "Each has --c channels [1]"},
                           {"x-strides", "N,...", "Of the image: G, N, C, spatial [GNHWC]"},
                           {"y-strides", "N,N,N", "Of the matrix: group, row, column [packed]"}});
    return {{"pool", "Profile max or average pooling",
             with_window_flags(
                 {{"window", "N,...", "Its lengths, of which one may serve every axis [adaptive, to give --output]"},
                  {"stride", "N,...", "[the window]"},
                  {"mode", "MODE", "max or avg [max]"},
                  {"dir", "DIR", "fwd or bwd [fwd]"},
                  {"indices", nullptr, "Also write where each maximum is"},
                  {"pixel-indices", nullptr, "Indices are i64 and number the pixels of an image, as in PyTorch"},
                  {"propagate-nan", nullptr, "A NaN is its window's maximum, which is the default"},
                  {"skip-nan", nullptr, "A NaN never wins"},
                  {"exclude-pad", nullptr, "An average's divisor leaves out the padding"},
                  {"flat", nullptr, "Max backward as a scatter that lacks the geometry"},
                  {"layout", "LAYOUT", "nhwc or nchw [nhwc]"},
                  {"x-strides", "N,...", "Of the input: N, C, spatial [packed in that layout]"},
                  {"y-strides", "N,...", "The same for the output"}}),
             make_pool_task},
            {"im2col", "Profile unfolding images into a matrix", unfold, make_unfold_task<Operator::im2col>},
            {"col2im", "Profile adding such a matrix to its images", unfold, make_unfold_task<Operator::col2im>}};
}

}  // namespace ck::profiler
