// The one place where norms, softmax and reductions are validated, and their axes simplified.
#include <numeric>

#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"
#include "ops/norm/operations.hpp"

namespace ck {
namespace detail::norm {
namespace {

Sizes count_up(std::int64_t first, std::int64_t end) {
    Sizes axes(std::max<std::int64_t>(end - first, 0));
    std::iota(axes.begin(), axes.end(), first);
    return axes;
}

struct RowTensor {
    const char* role;
    Ref Context::* member;
    Strided strided;
    Access access;
    Slot slot = Slot::by_role;
};

template <class Shape>
class RowsBuilder {
public:
    RowsBuilder(const Signature& signature, const Shape& given, std::initializer_list<Operator> operators,
                const char* name)
        : geometry_(std::make_shared<RowGeometry>()),
          shape(geometry_->shape.emplace<Shape>(given)),
          context(geometry_->context) {
        if (std::ranges::count(operators, signature.op) == 0) reject(to_string(signature), " is not ", name);
        const Operation operation = operation_of(signature);
        geometry_->kind = operation.kind;
        context = operation.context;
        set_signature(*geometry_, signature);
        require_rank(shape.lengths);
        settle_axes(shape.axes, shape.lengths, "axes");
        all = count_up(0, std::ssize(shape.lengths));
        std::ranges::set_difference(all, shape.axes, std::back_inserter(kept));
        for (const std::int64_t axis : all)
            axes_.push_back({shape.lengths[axis], {}, std::ranges::count(shape.axes, axis) > 0});
    }

    /// It has those of the axes.
    void add(const RowTensor& tensor, std::optional<DataType> type, const Sizes& axes, TensorStorage& storage) {
        if (!type) return;
        const bool is_written = tensor.access == Access::written || tensor.access == Access::added_to;
        TensorExtent extent = resolve(
            {.name = tensor.role, .type = *type, .lengths = lengths_of(axes), .is_written = is_written}, storage);
        context.*tensor.member = {.type = *type, .exists = extent.bytes > 0};
        geometry_->members.push_back(tensor.member);
        set_steps(tensor.strided, axes, storage.strides);
        if (tensor.slot == Slot::by_role) return add_tensor(*geometry_, tensor.role, tensor.access, std::move(extent));
        add_tensor(*geometry_, tensor.slot, tensor.access, std::move(extent));
    }

    void set_steps(Strided strided, const Sizes& axes, const Sizes& strides) {
        for (std::size_t i = 0; i < axes.size(); ++i) axes_[axes[i]].step.of[strided] = strides[i];
    }

    Sizes lengths_of(const Sizes& axes) const {
        Sizes lengths;
        for (const std::int64_t axis : axes) lengths.push_back(shape.lengths[axis]);
        return lengths;
    }

    std::int64_t count_of(const Sizes& axes) const {
        std::int64_t count = 1;
        for (const std::int64_t length : lengths_of(axes)) count = multiply_add(count, length, 0, "the problem");
        return count;
    }

    Problem finish() {
        geometry_->rows = count_of(kept);
        geometry_->length = count_of(shape.axes);
        context.length = static_cast<double>(geometry_->length);
        context.inverse_length = 1 / context.length;
        geometry_->axes = simplified(axes_, in_x);
        std::int64_t rows = 1;
        for (RowAxis& axis : geometry_->axes) {
            if (!axis.is_reduced) axis.step.of[in_rows] = std::exchange(rows, rows * axis.length);
        }
        return Problem(geometry_);
    }

private:
    std::shared_ptr<RowGeometry> geometry_;
    std::vector<RowAxis> axes_;

public:
    Shape& shape;
    Context& context;
    Sizes all, kept;
};

void require_fitting_tensors(const Signature& signature, const NormShape& shape) {
    const auto forbid = [](bool is_wrong, const char* message) {
        if (is_wrong) reject(message);
    };
    const bool is_rms = signature.a_functor == "rms";
    forbid(is_rms && (shape.mean || shape.running), "an RMS norm has neither a mean nor running statistics");
    if (signature.op == Operator::norm_bwd) {
        forbid(!shape.inverse_deviation || (!is_rms && !shape.mean),
               "a backward norm needs inverse_deviation, and unless it is RMS, mean");
        forbid(shape.bias || shape.running || shape.uses_running || shape.residual || shape.has_sum || shape.has_scales,
               "a backward norm has no bias, running statistics, residual, sum or scales");
        return;
    }
    forbid(shape.weight_gradient || shape.bias_gradient, "a forward norm has no gradients");
    forbid(shape.uses_running && !(shape.running && shape.has_output),
           "uses_running needs running statistics and an output");
    forbid(shape.has_sum && !(shape.residual && shape.has_output), "has_sum needs a residual and an output");
    forbid(shape.has_scales && (size_of(signature.out.type) != 1 || !shape.has_output),
           "has_scales needs an i8 or f8 output");
}

template <class Shape>
const Shape& shape_of(const Problem& problem, std::initializer_list<Operator> operators, const char* name) {
    if (std::ranges::count(operators, problem.signature().op) == 0)
        reject(to_string(problem.signature()), " is not ", name);
    return std::get<Shape>(static_cast<const RowGeometry&>(problem.data()).shape);
}

std::int64_t settled_channel_axis(const Sizes& lengths, int channel_axis) {
    Sizes axes{channel_axis};
    settle_axes(axes, lengths, "channel axes");
    return axes[0];
}

}  // namespace
}  // namespace detail::norm

NormShape layer_norm_shape(const Sizes& lengths, int last_axes) {
    const std::int64_t rank = std::ssize(lengths);
    if (last_axes < 0 || last_axes > rank)
        detail::reject("a tensor of rank ", rank, " has no last ", last_axes, " axes");
    const Sizes axes = detail::norm::count_up(rank - last_axes, rank);
    return {lengths, axes, axes};
}

NormShape batch_norm_shape(const Sizes& lengths, int channel_axis) {
    const std::int64_t channel = detail::norm::settled_channel_axis(lengths, channel_axis);
    Sizes axes = detail::norm::count_up(0, std::ssize(lengths));
    std::erase(axes, channel);
    return {lengths, axes, {channel}};
}

NormShape group_norm_shape(const Sizes& lengths, int channel_axis, std::int64_t groups) {
    const std::int64_t channel = detail::norm::settled_channel_axis(lengths, channel_axis);
    if (channel == 0)
        detail::reject("the first axis of a group norm is the batch, so it cannot be that of the channels");
    if (groups < 1 || lengths[channel] % groups != 0)
        detail::reject("there are ", groups, " groups, but that must divide the ", lengths[channel], " channels");
    NormShape shape{lengths, detail::norm::count_up(1, std::ssize(lengths) + 1), {channel, channel + 1}};
    shape.lengths[channel] /= groups;
    shape.lengths.insert(shape.lengths.begin() + channel, groups);
    std::erase(shape.axes, channel);
    return shape;
}

Problem make_norm_problem(const Signature& signature, const NormShape& given) {
    using namespace detail::norm;
    using detail::Slot;
    RowsBuilder builder(signature, given, {Operator::norm_fwd, Operator::norm_bwd}, "a norm");
    NormShape& shape = builder.shape;
    require_fitting_tensors(signature, shape);
    settle_axes(shape.parameter_axes, shape.lengths, "parameter axes");
    const DataType x = signature.a[0].type;
    const bool is_forward = signature.op == Operator::norm_fwd;

    builder.add({"x", &Context::x, in_x, Access::read_in_place, Slot::a}, x, builder.all, shape.x);
    if (!is_forward)
        builder.add({"dy", &Context::second, in_second, Access::read_in_place, Slot::b}, signature.b[0].type,
                    builder.all, shape.y);
    if (shape.has_output) {
        builder.add({is_forward ? "y" : "dx", &Context::out, in_out, Access::written, Slot::out}, signature.out.type,
                    builder.all, is_forward ? shape.y : shape.dx);
    }
    if (shape.residual)
        builder.add({"residual", &Context::second, in_second, Access::read_in_place}, x, builder.all, *shape.residual);
    if (shape.has_sum) builder.add({"sum", &Context::sum, in_second, Access::written}, x, builder.all, *shape.residual);

    const auto add_small = [&](const RowTensor& tensor, std::optional<DataType> type) {
        if (type) require_own_or_wide(*type, x, tensor.role);
        const bool is_parameter = tensor.strided == in_parameters;
        builder.add(tensor, type, is_parameter ? shape.parameter_axes : builder.kept,
                    is_parameter ? shape.parameters : shape.statistics);
    };
    const Access saved = is_forward ? Access::written : Access::read,
                 running = shape.uses_running ? Access::read : Access::added_to;
    add_small({"weight", &Context::weight, in_parameters, Access::read}, shape.weight);
    add_small({"bias", &Context::bias, in_parameters, Access::read}, shape.bias);
    add_small({"weight_gradient", &Context::weight_gradient, in_parameters, Access::written}, shape.weight_gradient);
    add_small({"bias_gradient", &Context::bias_gradient, in_parameters, Access::written}, shape.bias_gradient);
    add_small({"mean", &Context::mean, in_statistics, saved}, shape.mean);
    add_small({"inverse_deviation", &Context::inverse_deviation, in_statistics, saved}, shape.inverse_deviation);
    add_small({"running_mean", &Context::running_mean, in_statistics, running}, shape.running);
    add_small({"running_variance", &Context::running_variance, in_statistics, running}, shape.running);
    if (shape.has_scales) add_small({"scales", &Context::scales, in_statistics, Access::written}, DataType::f32);

    const std::int64_t length = builder.count_of(shape.axes);
    if (shape.has_scales && length > 1 << 24)
        detail::reject("a row has ", length, " elements, but with scales at most 2^24");
    builder.context.uses_running = shape.uses_running;
    if (!shape.is_running_biased && length > 1) builder.context.unbiasing = double(length) / double(length - 1);
    return builder.finish();
}

Problem make_softmax_problem(const Signature& signature, const SoftmaxShape& given) {
    using namespace detail::norm;
    using detail::Slot;
    RowsBuilder builder(signature, given, {Operator::softmax_fwd, Operator::softmax_bwd}, "a softmax");
    SoftmaxShape& shape = builder.shape;
    builder.add({"the input", &Context::x, in_x, Access::read_in_place, Slot::a}, signature.a[0].type, builder.all,
                shape.a);
    for (const Operand b : signature.b)
        builder.add({"the gradient", &Context::second, in_second, Access::read_in_place, Slot::b}, b.type, builder.all,
                    shape.b);
    builder.add({"the output", &Context::out, in_out, Access::written, Slot::out}, signature.out.type, builder.all,
                shape.out);
    return builder.finish();
}

Problem make_reduce_problem(const Signature& signature, const ReduceShape& given) {
    using namespace detail::norm;
    using detail::Slot;
    RowsBuilder builder(signature, given, {Operator::reduce}, "a reduction");
    ReduceShape& shape = builder.shape;
    builder.add({"the input", &Context::x, in_x, Access::read, Slot::a}, signature.a[0].type, builder.all, shape.in);
    builder.add({"the output", &Context::result, in_statistics, Access::written, Slot::out}, signature.out.type,
                builder.kept, shape.out);
    builder.context.skips_nan = !shape.propagate_nan;

    const std::string_view name = signature.a_functor.view();
    const bool is_extreme = operation_of(signature).kind == Kind::extreme;
    const std::int64_t length = builder.count_of(shape.axes);
    if (is_extreme && length == 0 && builder.context.result.exists)
        detail::reject("the axes ", detail::join(shape.axes), " hold no element, so they have no ", name);
    if (!shape.indices) return builder.finish();

    if (!is_extreme) detail::reject("a ", name, " has no indices");
    if (shape.indices != DataType::i64 && (shape.indices != DataType::i32 || length > 1LL << 31))
        detail::reject("the indices are ", to_string(*shape.indices),
                       " but must be i64, or i32 for up to 2^31 elements");
    builder.add({"the indices", &Context::indices, in_statistics, Access::written, Slot::indices}, shape.indices,
                builder.kept, shape.out);
    TensorStorage positions;
    detail::resolve({"a row", DataType::i8, builder.lengths_of(shape.axes)}, positions);
    builder.set_steps(in_parameters, shape.axes, positions.strides);
    return builder.finish();
}

const NormShape& norm_shape(const Problem& problem) {
    return detail::norm::shape_of<NormShape>(problem, {Operator::norm_fwd, Operator::norm_bwd}, "a norm");
}

const SoftmaxShape& softmax_shape(const Problem& problem) {
    return detail::norm::shape_of<SoftmaxShape>(problem, {Operator::softmax_fwd, Operator::softmax_bwd}, "a softmax");
}

const ReduceShape& reduce_shape(const Problem& problem) {
    return detail::norm::shape_of<ReduceShape>(problem, {Operator::reduce}, "a reduction");
}

}  // namespace ck
