// The problems of this folder, as its kernel families see them.
#pragma once

#include <algorithm>
#include <variant>

#include "ck/instances/elementwise.hpp"
#include "ck/instances/norm.hpp"
#include "ck/instances/reduce.hpp"
#include "ck/instances/softmax.hpp"
#include "ck/kernel/norm/elementwise.hpp"

namespace ck::detail::norm {

struct RowAxis {
    std::int64_t length;
    Offsets step{};
    bool is_reduced = false;
};

struct RowGeometry : ProblemData {
    std::variant<NormShape, SoftmaxShape, ReduceShape> shape;
    Kind kind = Kind::normalise;
    /// Without pointers and constants. A tensor that is empty does not exist.
    Context context;
    /// Where each of the problem's tensors goes.
    std::vector<Ref Context::*> members;
    /// From the fastest in x to the slowest. Those of length 1 are dropped, and neighbours are merged.
    std::vector<RowAxis> axes;
    std::int64_t rows = 1, length = 1;
};

struct ElementwiseGeometry : ProblemData {
    ElementwiseShape shape;
    /// Without pointers and constants. Its axes count elements.
    ElementwiseParams params;
    int inputs = 1;
    /// In a rotation: from an element of `a` to its partner, and likewise in the output.
    std::int64_t to_input_partner = 0, to_output_partner = 0;
};

inline const RowGeometry& rows_of(const Request& request) { return static_cast<const RowGeometry&>(request.problem); }

inline const ElementwiseGeometry& elementwise_of(const Request& request) {
    return static_cast<const ElementwiseGeometry&>(request.problem);
}

inline Constants constants_of(const Arguments& arguments) {
    return arguments.epilogue.empty() ? Constants{} : arguments.epilogue.bytes().as<Constants>();
}

/// The launch has checked that it is there, unless the tensor is empty.
inline void* pointer_of(const TensorExtent& tensor, const Arguments& arguments) {
    if (tensor.bytes == 0) return nullptr;
    switch (tensor.slot) {
        case Slot::a: return const_cast<void*>(arguments.a);
        case Slot::b: return const_cast<void*>(arguments.b);
        case Slot::d0: return const_cast<void*>(arguments.ds[0]);
        case Slot::out: return arguments.out;
        case Slot::indices: return arguments.indices;
        default: return const_cast<void*>(std::ranges::find(arguments.others, tensor.role, &RolePointer::role)->data);
    }
}

inline Context bind(const RowGeometry& geometry, const Arguments& arguments) {
    Context context = geometry.context;
    context.constants = constants_of(arguments);
    for (std::size_t i = 0; i < geometry.tensors.size(); ++i)
        (context.*geometry.members[i]).data = pointer_of(geometry.tensors[i], arguments);
    return context;
}

inline ElementwiseParams bind(const ElementwiseGeometry& geometry, const Arguments& arguments) {
    ElementwiseParams params = geometry.params;
    params.constants = constants_of(arguments);
    for (int i = 0; i < ElementwiseParams::max_inputs; ++i)
        params.inputs[i].data = pointer_of(geometry.tensors[i < std::ssize(geometry.tensors) - 1 ? i : 0], arguments);
    params.outputs[0].data = params.outputs[1].data = arguments.out;
    const auto advance = [](Ref& tensor, std::int64_t elements) {
        tensor.data = static_cast<std::byte*>(tensor.data) + elements * size_of(tensor.type);
    };
    advance(params.inputs[ElementwiseParams::max_inputs - 1], geometry.to_input_partner);
    advance(params.outputs[1], geometry.to_output_partner);
    return params;
}

}  // namespace ck::detail::norm
