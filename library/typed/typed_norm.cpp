#include "ck/instances/detail/typed_norm.hpp"

#include <algorithm>

#include "ck/instances/device_buffer.hpp"
#include "ck/instances/elementwise.hpp"
#include "ck/instances/tuning.hpp"
#include "typed/composition.hpp"

namespace ck::detail {
namespace {

bool is_parameter_role(std::string_view role) { return role.starts_with("weight") || role.starts_with("bias"); }
bool is_large_role(std::string_view role) { return role == "a" || role == "b" || role == "out" || role == "residual"; }

Sizes other_axes(std::size_t rank, const Sizes& axes) {
    Sizes others;
    for (std::int64_t axis = 0; std::cmp_less(axis, rank); ++axis) {
        if (std::ranges::count(axes, axis) == 0) others.push_back(axis);
    }
    return others;
}

/// Along which the first such tensor that has strides for all axes varies.
std::optional<Sizes> varying_axes(const TypedNorm& norm, bool of_parameters) {
    for (const TypedNormTensor& tensor : norm.tensors) {
        if (is_large_role(tensor.role) || is_parameter_role(tensor.role) != of_parameters ||
            tensor.strides.size() != norm.lengths.size())
            continue;
        Sizes axes = other_axes(norm.lengths.size(), {});
        std::erase_if(axes, [&](std::int64_t axis) { return tensor.strides[axis] == 0; });
        return axes;
    }
    return std::nullopt;
}

/// All parameters share one storage, and so do all statistics.
void join_small(const TypedNormTensor& tensor, const Sizes& lengths, const Sizes& axes, TensorStorage& storage) {
    Sizes strides;
    for (std::size_t i = 0; i < axes.size(); ++i)
        strides.push_back(lengths[axes[i]] == 1 ? 0
                                                : tensor.strides[tensor.strides.size() == axes.size() ? i : axes[i]]);
    for (const std::int64_t axis :
         tensor.strides.size() == lengths.size() ? other_axes(lengths.size(), axes) : Sizes{}) {
        if (lengths[axis] > 1 && tensor.strides[axis] != 0) reject(tensor.role, " must not vary along axis ", axis);
    }
    if (!storage.strides.empty() && strides != storage.strides)
        reject(tensor.role, " has other strides than the tensors of its kind");
    storage = {strides, std::min(storage.alignment, alignment_of(tensor.data))};
}

void add_to_shape(const TypedNormTensor& tensor, bool is_forward, NormShape& shape) {
    const std::string_view role = tensor.role;
    if (is_large_role(role)) {
        TensorStorage& storage = role == "a"                 ? shape.x
                                 : role == "residual"        ? shape.residual.emplace()
                                 : role == "b" || is_forward ? shape.y
                                                             : shape.dx;
        storage = {tensor.strides, alignment_of(tensor.data)};
        shape.has_output = shape.has_output || role == "out";
        return;
    }
    constexpr std::pair<std::string_view, std::optional<DataType> NormShape::*> members[] = {
        {"weight_gradient", &NormShape::weight_gradient},
        {"bias_gradient", &NormShape::bias_gradient},
        {"weight", &NormShape::weight},
        {"bias", &NormShape::bias},
        {"mean", &NormShape::mean},
        {"inverse_deviation", &NormShape::inverse_deviation},
        {"running", &NormShape::running}};
    shape.*std::ranges::find_if(members, [&](const auto& one) { return role.starts_with(one.first); })->second =
        tensor.type;
    if (is_parameter_role(role)) return join_small(tensor, shape.lengths, shape.parameter_axes, shape.parameters);
    join_small(tensor, shape.lengths, other_axes(shape.lengths.size(), shape.axes), shape.statistics);
}

TypedNormTensor& tensor_of(TypedNorm& norm, std::string_view role) {
    return *std::ranges::find(norm.tensors, role,
                              [](const TypedNormTensor& tensor) { return std::string_view(tensor.role); });
}

/// MIOpen asks for support before it has any tensor. The answer is then for all those that it describes.
bool is_only_a_question(const TypedNorm& norm) {
    return std::ranges::all_of(norm.tensors, [](const TypedNormTensor& tensor) { return tensor.data == nullptr; });
}

bool has_strides(const TypedNormTensor& tensor, std::size_t rank, std::size_t kept) {
    return tensor.strides.size() == rank || (tensor.strides.size() == kept && !is_large_role(tensor.role));
}

std::unique_ptr<BaseArgument> bind_norm(const Signature& signature, const TypedNorm& norm) {
    const std::size_t rank = norm.lengths.size();
    const Sizes kept = other_axes(rank, norm.reduced);
    NormShape shape{.lengths = norm.lengths,
                    .axes = norm.reduced,
                    .parameter_axes = varying_axes(norm, true).value_or(kept),
                    .uses_running = norm.uses_running,
                    .is_running_biased = true,
                    .has_output = false};
    if (norm.sums_parameters || norm.uses_running)
        shape.axes = other_axes(rank, varying_axes(norm, false).value_or(Sizes{}));
    if (norm.sums_parameters) shape.parameter_axes = kept;
    auto argument = std::make_unique<TypedArgument>();
    try {
        std::vector<RolePointer> pointers;
        const bool is_question = is_only_a_question(norm);
        for (const TypedNormTensor& tensor : norm.tensors) {
            if (is_question ? !has_strides(tensor, rank, kept.size()) : tensor.data == nullptr) continue;
            add_to_shape(tensor, signature.op == Operator::norm_fwd, shape);
            pointers.push_back({tensor.role, tensor.data});
        }
        argument->problem = make_norm_problem(signature, shape);
        argument->arguments = arguments_by_role(*argument->problem, pointers);
        argument->arguments.epilogue = norm.constants;
        return argument;
    } catch (const Error& error) {
        return make_invalid_argument(error.what());
    }
}

/// A forward pass writes them first, into memory that the argument keeps.
std::unique_ptr<BaseArgument> bind_with_own_statistics(const Signature& signature, TypedNorm norm) {
    TypedNormTensor &mean = tensor_of(norm, "mean"), &inverse_deviation = tensor_of(norm, "inverse_deviation");
    std::size_t bytes = size_of(mean.type);
    const Sizes kept = other_axes(norm.lengths.size(), norm.reduced);
    for (std::size_t i = kept.size(); i-- > 0;) {
        mean.strides[i] = inverse_deviation.strides[i] = static_cast<std::int64_t>(bytes) / size_of(mean.type);
        bytes *= std::max<std::int64_t>(norm.lengths[kept[i]], 1);
    }
    const auto memory = std::make_shared<DeviceBuffer>(2 * bytes);
    mean.data = memory->data();
    inverse_deviation.data = static_cast<const std::byte*>(memory->data()) + bytes;
    std::unique_ptr<BaseArgument> forward =
        bind_norm(norm_signature(NormKind::centred, signature.a[0].type),
                  {norm.lengths, norm.reduced, {tensor_of(norm, "a"), mean, inverse_deviation}, norm.constants});
    const TypedArgument& first = typed_argument(forward.get());
    if (!first.problem) return forward;
    return composed(bind_norm(signature, norm), [&] {
        return Composition{.other_problems = {*first.problem},
                           .launch = [memory, problem = *first.problem, arguments = first.arguments](Stage& stage) {
                               run(problem, arguments, stage.stream);
                               stage.launch_plan();
                           }};
    });
}

}  // namespace

std::unique_ptr<BaseArgument> make_norm_argument(const Signature& signature, std::size_t rank, const TypedNorm& norm) {
    const std::size_t kept = other_axes(rank, norm.reduced).size();
    if (norm.lengths.size() != rank || kept + norm.reduced.size() != rank)
        reject("there must be ", rank, " lengths, and the reduced dimensions must be some of them");
    bool lacks_statistics = false;
    for (const TypedNormTensor& tensor : norm.tensors) {
        const std::string_view role = tensor.role;
        if (!has_strides(tensor, rank, kept) && tensor.data != nullptr)
            reject(role, " is described by ", tensor.strides.size(), " strides but has ", rank, " axes, of which ",
                   kept, " are kept");
        lacks_statistics |=
            tensor.data == nullptr && tensor.strides.size() == kept && (role == "mean" || role == "inverse_deviation");
    }
    if (signature.op == Operator::norm_bwd && lacks_statistics && !is_only_a_question(norm))
        return bind_with_own_statistics(signature, norm);
    return bind_norm(signature, norm);
}

std::unique_ptr<BaseArgument> make_mean_square_norm_argument(const Signature& signature, TypedNorm norm) {
    const TypedNormTensor mean = tensor_of(norm, "running_mean"), mean_square = tensor_of(norm, "running_variance");
    // The variances lie like the means.
    tensor_of(norm, "running_variance").strides = mean.strides;
    return composed(make_norm_argument(signature, norm.lengths.size(), norm), [&] {
        Sizes lengths = norm.lengths;
        for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
            if (mean.strides[axis] != 0) continue;
            if (mean_square.strides[axis] != 0 && lengths[axis] > 1)
                reject("the mean of squares varies along axis ", axis, " but the mean does not");
            lengths[axis] = 1;
        }
        ElementwiseShape shape{.lengths = lengths};
        shape.a = shape.b = {mean.strides, alignment_of(mean.data)};
        shape.out = {mean.strides};
        const Problem square = make_elementwise_problem(elementwise_signature("multiply", mean.type), shape);
        shape.a = {mean_square.strides, alignment_of(mean_square.data)};
        shape.b = shape.out;
        const Problem subtract = make_elementwise_problem(elementwise_signature("subtract", mean.type), shape);
        return Composition{
            .other_problems = {square, subtract}, .scratch_bytes = output_bytes(square), .launch = [=](Stage& stage) {
                run(square, {.a = mean.data, .b = mean.data, .out = stage.scratch}, stage.stream);
                run(subtract, {.a = mean_square.data, .b = stage.scratch, .out = stage.scratch}, stage.stream);
                stage.point("running_variance", stage.scratch);
                stage.launch_plan();
            }};
    });
}

std::unique_ptr<BaseArgument> make_softmax_argument(const Signature& signature, std::size_t rank, std::size_t reduced,
                                                    SoftmaxShape shape, const Arguments& arguments) {
    if (shape.lengths.size() != rank || shape.a.strides.size() != rank || shape.axes.size() != reduced ||
        other_axes(rank, shape.axes).size() + reduced != rank)
        reject("there must be ", rank, " lengths and strides, and ", reduced, " reduced dimensions among them");
    shape.a.alignment = alignment_of(arguments.a);
    shape.out = {shape.a.strides, alignment_of(arguments.out)};
    return make_argument([&] { return make_softmax_problem(signature, shape); }, arguments);
}

std::unique_ptr<BaseArgument> make_reduce_argument(const Signature& signature, ReduceShape shape,
                                                   const Arguments& arguments) {
    shape.in.alignment = alignment_of(arguments.a);
    shape.out.alignment =
        std::min(alignment_of(arguments.out), alignment_of(shape.indices ? arguments.indices : nullptr));
    if (shape.axes.size() == shape.lengths.size()) shape.out.strides.clear();
    return make_argument([&] { return make_reduce_problem(signature, shape); }, arguments);
}

}  // namespace ck::detail
