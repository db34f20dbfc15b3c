// Pooling, and the copies that reorder a tensor.
#include <algorithm>

#include "planners.hpp"

namespace ck::pytorch {
namespace {

Sizes last_of(const Sizes& sizes, int count) { return {sizes.end() - count, sizes.end()}; }

/// A single image gets an axis for the batch.
TensorStorage image_storage(const View& view, int spatial_rank) {
    TensorStorage storage = view.storage();
    if (view.rank() == spatial_rank + 1) storage.strides.insert(storage.strides.begin(), 0);
    return storage;
}

/// From the argument `kernel_size` on.
void read_window(const Call& call, std::size_t first, PoolKind kind, PoolShape& shape) {
    const auto list = [&](std::size_t offset) {
        const Sizes given = call[first + offset].toIntVector();
        return given.size() == 1 ? Sizes(kind.rank, given[0]) : given;
    };
    shape.window = {list(0), list(1).empty() ? list(0) : list(1), kind.is_max ? list(3) : Sizes{}, list(2)};
    if (kind.is_max) return;
    shape.count_include_pad = call[first + 4].toBool();
    require(call[first + 5].isNone(), "it has a divisor_override");
}

/// The axis whose neighbours lie nearest together.
int fastest_axis(const at::Tensor& tensor) {
    int fastest = -1;
    for (int axis = 0; axis < tensor.dim(); ++axis) {
        if (tensor.size(axis) > 1 && (fastest < 0 || tensor.stride(axis) < tensor.stride(fastest))) fastest = axis;
    }
    return fastest;
}

}  // namespace

/// The rules for sizes and layouts differ with the operator, the rank and the device, so PyTorch's kernel is asked
/// once.
void plan_pooling(Call& call, PoolKind kind) {
    const bool is_forward = kind.direction == Direction::forward;
    const DataType type = call.tensor(0).data_type();
    const std::vector<View> results = call.make_like_their_results();
    const View& target = results[0];
    const at::MemoryFormat format =
        target.has_strides(packed_strides(target.sizes)) &&
                call.tensor(0).has_strides(packed_strides(call.tensor(0).sizes))
            ? at::MemoryFormat::Contiguous
        : target.rank() == kind.rank + 2 &&
                target.has_strides(packed_strides(target.sizes, at::MemoryFormat::ChannelsLast))
            ? at::MemoryFormat::ChannelsLast
            : at::MemoryFormat::Contiguous;
    const auto packed = [&](const View& view) { return call.laid_out(view, packed_strides(view.sizes, format)); };
    for (const View& result : results)
        require(result.has_strides(packed_strides(result.sizes, format)), "a result is not packed");
    const View source = packed(call.tensor(0)), x = is_forward ? source : packed(target),
               y = is_forward ? packed(target) : source;
    const View indices = !kind.is_max ? View{} : packed(is_forward ? results[1] : call.tensor(call.size() - 1));
    require(source.type == target.type && source.rank() == target.rank() &&
                std::equal(x.sizes.begin(), x.sizes.end() - kind.rank, y.sizes.begin()) &&
                (!kind.is_max || (indices.sizes == y.sizes && indices.type == at::kLong)),
            "the tensors do not fit together");

    PoolShape shape{.n = x.rank() == kind.rank + 2 ? x.size(0) : 1,
                    .c = x.size(-kind.rank - 1),
                    .input = last_of(x.sizes, kind.rank),
                    .output = last_of(y.sizes, kind.rank),
                    .x = image_storage(x, kind.rank),
                    .y = image_storage(y, kind.rank)};
    if (kind.is_max) shape.y.alignment = std::min(y.alignment, indices.alignment);
    if (!kind.is_adaptive) read_window(call, is_forward ? 1 : 2, kind, shape);
    const Signature signature =
        kind.is_max ? with_pixel_indices(pool_signature(type, PoolMode::max_with_indices, kind.direction))
                    : pool_signature(type, PoolMode::average, kind.direction);
    call.recipe.steps.push_back({.problem = make_pool_problem(signature, shape),
                                 .a = source.slot,
                                 .out = target.slot,
                                 .indices = indices.slot});
}

const char* why_not_copy(c10::ArrayRef<c10::IValue> arguments) {
    const at::Tensor &to = arguments[0].toTensor(), &from = arguments[1].toTensor();
    if (to.numel() * to.element_size() < least_moved_bytes) return "it is under 2 MiB";
    if (to.scalar_type() != from.scalar_type() || to.sizes() != from.sizes()) return "it converts or broadcasts";
    if (to.strides() == from.strides() || (to.is_contiguous() && from.is_contiguous())) return "it reorders nothing";
    if (to.is_alias_of(from) || !to.is_non_overlapping_and_dense()) return "its target is a part of a tensor";
    return from.stride(fastest_axis(from)) == 1 ? nullptr : "its source has no dense axis";
}

void plan_copy(Call& call) {
    const View to = call.tensor(0), from = call.tensor(1);
    const PermuteShape shape{.lengths = to.sizes, .in = from.storage(), .out = to.storage()};
    call.recipe.steps.push_back(
        {.problem = make_permute_problem(permute_signature(to.data_type()), shape), .a = from.slot, .out = to.slot});
    call.recipe.results = {to.slot};
}

}  // namespace ck::pytorch
