// What to do for one kind of call: the tensors to make, and the problems to run on them. It is worked out once, from
// the sizes, strides and types of the arguments, and then serves every call that has the same.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/stack.h>

#include <functional>
#include <optional>

#include "device.hpp"

namespace ck::pytorch {

/// Thrown to leave a call to PyTorch, which then also reports whatever is wrong with it.
struct Refusal {
    std::string reason;
};

inline void require(bool holds, const char* otherwise) {
    if (!holds) throw Refusal{otherwise};
}

/// The place of a tensor in a call. Its arguments come first, and then the tensors that are made for it.
enum class Slot : std::int8_t { none = -1 };

struct View {
    Slot slot = Slot::none;
    Sizes sizes{}, strides{};
    at::ScalarType type = at::kFloat;
    int alignment = 16;

    int rank() const { return static_cast<int>(sizes.size()); }
    bool exists() const { return slot != Slot::none; }
    /// A negative axis counts from the end.
    std::int64_t size(int axis) const { return sizes[(axis + rank()) % rank()]; }
    std::int64_t stride(int axis) const { return strides[(axis + rank()) % rank()]; }
    /// The stride of an axis of length 1 does not count.
    bool has_strides(const Sizes& wanted) const;
    TensorStorage storage() const { return {strides, alignment}; }
    /// Refuses a type that is not routed.
    DataType data_type() const;
};

Sizes packed_strides(const Sizes& sizes, at::MemoryFormat format = at::MemoryFormat::Contiguous);

using Tensors = c10::SmallVector<at::Tensor, 16>;

struct Step {
    Problem problem;
    Slot a, b = Slot::none, out;
    std::vector<Slot> ds{};
    Slot indices = Slot::none;
    FunctorValue epilogue{};
    struct Other {
        const char* role;
        Slot slot;
        bool is_written;
    };
    std::vector<Other> others{};
};

struct Recipe {
    struct Made {
        View view;
        Slot copy_of = Slot::none;
    };

    std::vector<Made> made;
    std::vector<Step> steps;
    /// Runs after the steps, through PyTorch's operators. It may append tensors.
    std::function<void(Tensors&)> finish;
    std::vector<Slot> results;
    /// The results after those, which nothing computes. Of a tensor, each call gets a new one like it.
    std::vector<c10::IValue> idle_results;
};

/// A call whose recipe is being written.
class Call {
public:
    /// `theirs` runs PyTorch's kernel on a stack.
    Call(c10::ArrayRef<c10::IValue> arguments, std::function<void(torch::jit::Stack&)> theirs)
        : arguments_(arguments), theirs_(std::move(theirs)) {}

    const c10::IValue& operator[](std::size_t index) const { return arguments_[index]; }
    std::size_t size() const { return arguments_.size(); }
    /// One that is absent does not exist. Refuses one without elements.
    View tensor(std::size_t index) const;

    View make(Sizes sizes, Sizes strides, at::ScalarType type);
    /// The view itself if it has these strides, or else a copy that has.
    View laid_out(const View& view, const Sizes& strides);
    View packed(const View& view) { return view.exists() ? laid_out(view, packed_strides(view.sizes)) : view; }
    /// Runs PyTorch's kernel, and so checks the arguments as it does. Returns tensors laid out like its results, of
    /// which those without elements do not exist. The kernel gets copies of the tensors that it would change.
    /// Those after the first `computed` are idle.
    std::vector<View> make_like_their_results(std::initializer_list<View> changed = {},
                                              std::size_t computed = SIZE_MAX);
    /// That of the first tensor which Recipe::finish appends.
    Slot next_slot() const { return static_cast<Slot>(arguments_.size() + recipe.made.size()); }

    Recipe recipe;

private:
    c10::ArrayRef<c10::IValue> arguments_;
    std::function<void(torch::jit::Stack&)> theirs_;
};

/// Writes the recipe, or throws a Refusal.
using Planner = void (*)(Call&);

inline const at::Tensor& at_slot(const Tensors& tensors, Slot slot) { return tensors[static_cast<std::size_t>(slot)]; }

}  // namespace ck::pytorch
