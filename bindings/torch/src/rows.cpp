// Softmax, reductions, and arithmetic in which one tensor is broadcast.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "planners.hpp"

namespace ck::pytorch {
namespace {

/// None and an empty list stand for all. PyTorch has checked them.
Sizes reduced_axes(const c10::IValue& given, int rank) {
    Sizes axes = given.isInt() ? Sizes{given.toInt()} : given.isNone() ? Sizes{} : given.toIntVector();
    for (std::int64_t& axis : axes) axis = (axis + rank) % rank;
    if (!axes.empty()) return axes;
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

void add_reduction(Call& call, FunctorName reduction, const c10::IValue& given_axes) {
    const View in = call.tensor(0);
    require(in.rank() > 0, "the tensor has no axes");
    const std::vector<View> results = call.make_like_their_results();
    const View &out = results[0], indices = results.size() > 1 ? results[1] : View{};
    require(out.type == in.type || out.type == at::kFloat, "it converts before it reduces");
    require(!indices.exists() || indices.has_strides(out.strides), "the indices lie otherwise than the values");
    ReduceShape shape{.lengths = in.sizes, .axes = reduced_axes(given_axes, in.rank()), .in = in.storage()};
    for (int axis = 0; axis < out.rank(); ++axis) {
        if (out.rank() < in.rank() || std::ranges::count(shape.axes, axis) == 0)
            shape.out.strides.push_back(out.strides[axis]);
    }
    if (indices.exists()) shape.indices = DataType::i64;
    call.recipe.steps.push_back(
        {.problem = make_reduce_problem(reduce_signature(reduction, in.data_type(), out.data_type()), shape),
         .a = in.slot,
         .out = out.slot,
         .indices = indices.slot});
}

TensorStorage broadcast_to(const View& view, const View& out) {
    TensorStorage storage{Sizes(out.rank()), view.alignment};
    for (int axis = -view.rank(); axis < 0; ++axis)
        storage.strides[out.rank() + axis] = view.size(axis) == 1 ? 0 : view.stride(axis);
    return storage;
}

bool repeats(const at::Tensor& tensor) {
    for (int axis = 0; axis < tensor.dim(); ++axis) {
        if (tensor.size(axis) > 1 && tensor.stride(axis) == 0) return true;
    }
    return false;
}

}  // namespace

void plan_softmax(Call& call, SoftmaxKind kind, Direction direction) {
    const bool is_forward = direction == Direction::forward;
    require(call.tensor(0).rank() > 0, "the tensor has no axes");
    const View out = call.make_like_their_results()[0];
    const auto like_out = [&](std::size_t index) {
        const View view = call.tensor(index);
        require(view.type == out.type && view.sizes == out.sizes, "it converts or broadcasts");
        return call.laid_out(view, out.strides);
    };
    const View a = like_out(is_forward ? 0 : 1), b = is_forward ? View{} : like_out(0);
    const SoftmaxShape shape{out.sizes, {call[is_forward ? 1 : 2].toInt()}, a.storage(), b.storage(), out.storage()};
    call.recipe.steps.push_back(
        {.problem = make_softmax_problem(softmax_signature(kind, out.data_type(), direction), shape),
         .a = a.slot,
         .b = b.slot,
         .out = out.slot});
}

void plan_reduction(Call& call, FunctorName reduction) { add_reduction(call, reduction, call[1]); }

void plan_vector_norm(Call& call) {
    const double order = call[1].isInt() ? double(call[1].toInt()) : call[1].isDouble() ? call[1].toDouble() : 0;
    require(order == 1 || order == 2 || order == INFINITY, "its order is not 1, 2 or infinity");
    add_reduction(call, order == 1 ? "norm1" : order == 2 ? "norm2" : "amax", call[2]);
}

const char* why_not_broadcast(c10::ArrayRef<c10::IValue> arguments) {
    const at::Tensor &a = arguments[0].toTensor(), &b = arguments[1].toTensor();
    if (std::max(a.numel(), b.numel()) * a.element_size() < least_moved_bytes) return "it is under 2 MiB";
    if (a.scalar_type() != b.scalar_type()) return "it converts";
    // PyTorch's kernel for tensors that lie alike is at memory speed.
    if (a.numel() == b.numel() && !repeats(a) && !repeats(b)) return "it broadcasts nothing";
    return a.dim() == 0 || b.dim() == 0 ? "one side is a number" : nullptr;
}

void plan_broadcast(Call& call, FunctorName function) {
    require(call.size() == 2 || (call[2].isInt() && call[2].toInt() == 1), "it has an alpha");
    const View a = call.tensor(0), b = call.tensor(1), out = call.make_like_their_results()[0];
    ElementwiseShape shape{out.sizes, broadcast_to(a, out), broadcast_to(b, out)};
    shape.out = out.storage();
    call.recipe.steps.push_back(
        {.problem = make_elementwise_problem(elementwise_signature(function, out.data_type()), shape),
         .a = a.slot,
         .b = b.slot,
         .out = out.slot});
}

}  // namespace ck::pytorch
