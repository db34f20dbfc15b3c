#include "ops/permute/permute_task.hpp"

#include "ck/epilogue/functors.hpp"
#include "cli/flag_values.hpp"

namespace ck::profiler {
namespace {

using epilogue::Scale;

Signature signature_of(const PermuteSettings& settings) {
    return permute_signature(settings.type, settings.out_type.value_or(settings.type),
                             settings.scale ? Scale::name : FunctorName{});
}

}  // namespace

PermuteTask::PermuteTask(const PermuteSettings& settings)
    : MovingTask(make_permute_problem(signature_of(settings), settings.shape)), settings_(settings) {}

std::string PermuteTask::line() const {
    const PermuteShape& given = settings_.shape;
    return fmt::format("permute --dtype {}", flag_value(settings_.type)) + sizes_flag("shape", given.lengths) +
           sizes_flag("perm", permute_shape(problem()).order) + sizes_flag("x-strides", given.in.strides) +
           sizes_flag("y-strides", given.out.strides) +
           (settings_.scale ? fmt::format(" --scale {}", *settings_.scale) : "") +
           (settings_.out_type ? fmt::format(" --out-dtype {}", flag_value(*settings_.out_type)) : "");
}

std::vector<TensorSpec> PermuteTask::inputs() const {
    const PermuteShape& shape = permute_shape(problem());
    return {{"x", settings_.type, shape.lengths, shape.in.strides, shape.in.alignment}};
}

std::vector<TensorSpec> PermuteTask::outputs() const {
    const PermuteShape& shape = permute_shape(problem());
    TensorSpec y{"y", problem().signature().out.type, {}, shape.out.strides, shape.out.alignment};
    for (const std::int64_t axis : shape.order) y.lengths.push_back(shape.lengths[axis]);
    return {y};
}

Arguments PermuteTask::bind(std::span<const TensorView> inputs, std::span<const TensorView> outputs) const {
    return {.a = inputs[0].data,
            .out = outputs[0].data,
            .epilogue = settings_.scale ? Scale(*settings_.scale) : FunctorValue{}};
}

void PermuteTask::compute_reference(std::span<const TensorView> inputs, double* expected) const {
    const Sizes& order = permute_shape(problem()).order;
    TensorView permuted = inputs[0];
    for (std::size_t axis = 0; axis < order.size(); ++axis) {
        permuted.lengths[axis] = inputs[0].lengths[order[axis]];
        permuted.strides[axis] = inputs[0].strides[order[axis]];
    }
    widen_tensor(permuted, expected, settings_.scale.value_or(1));
}

Tolerance PermuteTask::tolerance(Fill, std::size_t) const { return {.relative = settings_.scale ? 0x1p-23 : 0}; }

}  // namespace ck::profiler
