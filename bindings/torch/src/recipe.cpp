#include "recipe.hpp"

namespace ck::pytorch {

bool View::has_strides(const Sizes& wanted) const {
    for (int axis = 0; axis < rank(); ++axis) {
        if (sizes[axis] > 1 && strides[axis] != wanted[axis]) return false;
    }
    return true;
}

DataType View::data_type() const {
    if (type == at::kHalf) return DataType::f16;
    if (type == at::kBFloat16) return DataType::bf16;
    require(type == at::kFloat, "the type is not float32, float16 or bfloat16");
    return DataType::f32;
}

Sizes packed_strides(const Sizes& sizes, at::MemoryFormat format) {
    Sizes strides(sizes.size());
    std::int64_t stride = 1;
    const auto step_over = [&](std::size_t axis) { strides[axis] = std::exchange(stride, stride * sizes[axis]); };
    const bool is_last = format != at::MemoryFormat::Contiguous;
    if (is_last) step_over(1);
    for (std::size_t axis = sizes.size(); axis-- > 0;) {
        if (!is_last || axis != 1) step_over(axis);
    }
    return strides;
}

View Call::tensor(std::size_t index) const {
    if (arguments_[index].isNone() || !arguments_[index].toTensor().defined()) return {};
    const at::Tensor& given = arguments_[index].toTensor();
    require(given.numel() > 0, "a tensor is empty");
    return {static_cast<Slot>(index), given.sizes().vec(), given.strides().vec(), given.scalar_type(),
            alignment_of(given.const_data_ptr())};
}

View Call::make(Sizes sizes, Sizes strides, at::ScalarType type) {
    recipe.made.push_back({{next_slot(), std::move(sizes), std::move(strides), type}});
    return recipe.made.back().view;
}

View Call::laid_out(const View& view, const Sizes& strides) {
    if (view.has_strides(strides)) return {view.slot, view.sizes, strides, view.type, view.alignment};
    View copy = make(view.sizes, strides, view.type);
    recipe.made.back().copy_of = view.slot;
    return copy;
}

std::vector<View> Call::make_like_their_results(std::initializer_list<View> changed, std::size_t computed) {
    // A type that is not routed is refused before any work.
    tensor(0).data_type();
    torch::jit::Stack stack = arguments_.vec();
    for (const View& view : changed) {
        const auto index = static_cast<std::size_t>(view.slot);
        if (view.exists()) stack[index] = stack[index].toTensor().clone();
    }
    theirs_(stack);
    std::vector<View> views;
    for (const c10::IValue& result : stack) {
        if (views.size() == computed) {
            recipe.idle_results.push_back(result);
            continue;
        }
        const at::Tensor& theirs = result.toTensor();
        const View like =
            theirs.defined() ? make(theirs.sizes().vec(), theirs.strides().vec(), theirs.scalar_type()) : View{};
        recipe.results.push_back(like.slot);
        views.push_back(theirs.numel() > 0 ? like : View{});
    }
    return views;
}

}  // namespace ck::pytorch
