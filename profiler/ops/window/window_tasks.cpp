#include "ops/window/window_tasks.hpp"

#include <cmath>
#include <numeric>

#include "cli/flag_values.hpp"
#include "core/device/number_format.hpp"
#include "ops/window/window_reference.hpp"

namespace ck::profiler {
namespace {

Sizes joined(Sizes first, const Sizes& rest) {
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
}

std::int64_t count_of(const Sizes& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies{});
}

/// Of a sum in f32 of this many terms, each no larger than `bound`.
double sum_error(double terms, double bound) { return 0x1p-24 * terms * bound * (4 + std::sqrt(terms)); }

Problem geometric_problem(const PoolSettings& settings) {
    const Signature signature = pool_signature(settings.type, settings.mode, settings.direction);
    return make_pool_problem(settings.numbers_pixels ? with_pixel_indices(signature) : signature, settings.shape);
}

Problem problem_of(const PoolSettings& settings) {
    Problem problem = geometric_problem(settings);
    if (!settings.is_flat) return problem;
    if (settings.mode == PoolMode::average || settings.direction == Direction::forward || settings.numbers_pixels ||
        !settings.shape.x.strides.empty() || !settings.shape.y.strides.empty()) {
        invalid("--flat is for max pooling backward, with packed tensors and the usual indices");
    }
    const PoolShape& shape = pool_shape(problem);
    ScatterShape flat{shape.n * shape.c * count_of(shape.output), shape.n * shape.c * count_of(shape.input),
                      shape.window.lengths.empty()};
    for (std::size_t i = 0; i < shape.window.lengths.size(); ++i) {
        flat.indices_repeat |= (shape.window.lengths[i] - 1) * shape.window.dilations[i] >= shape.window.strides[i];
    }
    return make_scatter_problem(scatter_signature(settings.type), flat);
}

}  // namespace

PoolTask::PoolTask(const PoolSettings& settings)
    : MovingTask(problem_of(settings)), settings_(settings), shape_(pool_shape(geometric_problem(settings))) {}

std::string PoolTask::line() const {
    const PoolShape& given = settings_.shape;
    return fmt::format("pool --mode {} --dir {} --dtype {} --n {} --c {}",
                       settings_.mode == PoolMode::average ? "avg" : "max", is_forward() ? "fwd" : "bwd",
                       flag_value(settings_.type), shape_.n, shape_.c) +
           (shape_.window.lengths.empty() ? sizes_flag("input", shape_.input)
                                          : window_flags("window", shape_.input, shape_.window)) +
           sizes_flag("output", given.output) + sizes_flag("x-strides", given.x.strides) +
           sizes_flag("y-strides", given.y.strides) +
           (settings_.numbers_pixels        ? " --pixel-indices"
            : is_forward() && has_indices() ? " --indices"
                                            : "") +
           (shape_.propagate_nan ? "" : " --skip-nan") + (shape_.count_include_pad ? "" : " --exclude-pad") +
           (settings_.is_flat ? " --flat" : "");
}

std::vector<TensorSpec> PoolTask::input_side() const {
    return {{"x", settings_.type, joined({shape_.n, shape_.c}, shape_.input), shape_.x.strides, shape_.x.alignment}};
}

std::vector<TensorSpec> PoolTask::output_side() const {
    const Sizes lengths = joined({shape_.n, shape_.c}, shape_.output);
    std::vector<TensorSpec> tensors{{"y", settings_.type, lengths, shape_.y.strides, shape_.y.alignment}};
    if (has_indices())
        tensors.push_back({"indices", DataType::i32, lengths, shape_.y.strides, std::max(shape_.y.alignment, 4)});
    if (settings_.numbers_pixels) {
        // An i64 is its two halves, the low one first.
        TensorSpec& indices = tensors.back();
        for (std::int64_t& stride : indices.strides) stride *= 2;
        indices.lengths.push_back(2);
        indices.strides.push_back(1);
        indices.alignment = std::max(indices.alignment, 8);
    }
    return tensors;
}

std::vector<TensorSpec> PoolTask::inputs() const { return is_forward() ? input_side() : output_side(); }
std::vector<TensorSpec> PoolTask::outputs() const { return is_forward() ? output_side() : input_side(); }

Arguments PoolTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    return {.a = inputs[0].data,
            .out = outputs[0].data,
            .indices = has_indices() ? (is_forward() ? outputs : inputs)[1].data : nullptr};
}

void PoolTask::complete_inputs(std::span<const TensorView> inputs) const {
    if (!is_forward() && has_indices()) choose_indices(shape_, settings_.numbers_pixels, inputs[1]);
}

void PoolTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    if (is_forward())
        return compute_pool_forward(shape_, settings_.mode, settings_.numbers_pixels, inputs[0], expected);
    compute_pool_backward(shape_, settings_.mode, settings_.numbers_pixels, inputs[0], inputs.back(), expected);
}

Tolerance PoolTask::tolerance(Fill fill, std::size_t) const {
    auto taps = static_cast<double>(count_of(shape_.window.lengths));
    // Forward that is the mean size of an adaptive window, and backward the mean number that meet an input.
    for (std::size_t i = 0; shape_.window.lengths.empty() && i < shape_.input.size(); ++i)
        taps *= 1 + std::pow(double(shape_.input[i]) / double(shape_.output[i]), is_forward() ? 1 : -1);
    const double bound = fill_bound(fill, settings_.type);
    if (is_integer(settings_.type) || (is_forward() && settings_.mode != PoolMode::average)) return {};
    return {.absolute = sum_error(taps, bound) / (is_forward() ? taps : 1)};
}

std::string UnfoldTask::line() const {
    const UnfoldShape& shape = unfold_shape(problem());
    return fmt::format("{} --dtype {} --groups {} --n {} --c {}", to_string(problem().signature().op),
                       flag_value(problem().signature().out.type), shape.groups, shape.n, shape.c) +
           window_flags("window", shape.input, shape.window) + sizes_flag("output", given_.output) +
           sizes_flag("x-strides", given_.image.strides) + sizes_flag("y-strides", given_.matrix.strides);
}

TensorSpec UnfoldTask::image(const char* name) const {
    const UnfoldShape& shape = unfold_shape(problem());
    return {name, problem().signature().out.type, joined({shape.groups, shape.n, shape.c}, shape.input),
            shape.image.strides, shape.image.alignment};
}

TensorSpec UnfoldTask::matrix() const {
    const UnfoldShape& shape = unfold_shape(problem());
    return {"y",
            problem().signature().out.type,
            {shape.groups, shape.n * count_of(shape.output), count_of(shape.window.lengths) * shape.c},
            shape.matrix.strides,
            shape.matrix.alignment};
}

std::vector<TensorSpec> UnfoldTask::inputs() const {
    return writes_matrix() ? std::vector{image("x")} : std::vector{matrix(), image("x_before")};
}

std::vector<TensorSpec> UnfoldTask::outputs() const { return {writes_matrix() ? matrix() : image("x")}; }

Arguments UnfoldTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    return {.a = inputs[0].data, .out = outputs[0].data};
}

void UnfoldTask::start_outputs(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    if (!writes_matrix()) copy_tensor(inputs[1], outputs[0]);
}

void UnfoldTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    if (writes_matrix()) return compute_im2col(unfold_shape(problem()), inputs[0], expected);
    compute_col2im(unfold_shape(problem()), inputs[0], inputs[1], expected);
}

Tolerance UnfoldTask::tolerance(Fill fill, std::size_t) const {
    const DataType type = problem().signature().out.type;
    if (writes_matrix() || type == DataType::i8) return {};
    return {.absolute = sum_error(1 + static_cast<double>(count_of(unfold_shape(problem()).window.lengths)),
                                  fill_bound(fill, type))};
}

}  // namespace ck::profiler
