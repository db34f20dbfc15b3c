// The one place where an elementwise problem is validated and its axes are simplified.
#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"
#include "ops/norm/operations.hpp"

namespace ck {
namespace {

void require_elementwise(const Signature& signature) {
    if (signature.op != Operator::elementwise) detail::reject(to_string(signature), " is not elementwise");
}

/// The last axis then counts pairs, and the partner of `a` is the last input.
void pair_last_axis(detail::norm::ElementwiseGeometry& geometry, std::vector<detail::norm::RowAxis>& axes) {
    using detail::norm::ElementwiseParams;
    constexpr int partner = ElementwiseParams::max_inputs - 1;
    const bool are_neighbours = geometry.signature.a_functor == "rotate_pairs";
    auto& [length, step, unused] = axes.back();
    length /= 2;
    geometry.to_input_partner = step.of[0] * (are_neighbours ? 1 : length);
    geometry.to_output_partner = step.of[ElementwiseParams::of_outputs] * (are_neighbours ? 1 : length);
    for (const int tensor : {0, partner, ElementwiseParams::of_outputs}) step.of[tensor] *= are_neighbours ? 2 : 1;
    geometry.params.inputs[partner].exists = true;
    geometry.inputs = ElementwiseParams::max_inputs;
}

}  // namespace

Signature elementwise_signature(FunctorName function, DataType type, FunctorName activation) {
    Signature signature = strided_signature(Operator::elementwise, type, type);
    signature.a_functor = function;
    signature.epilogue = activation;
    const int inputs = detail::norm::inputs_of(function);
    if (inputs > 1) signature.b.push_back(signature.a[0]);
    if (inputs > 1) signature.b_compute = signature.a_compute;
    if (inputs > 2) signature.ds.push_back(signature.a[0]);
    return signature;
}

Problem make_elementwise_problem(const Signature& signature, const ElementwiseShape& given) {
    using namespace detail::norm;
    using detail::Slot;
    require_elementwise(signature);
    const Operation operation = operation_of(signature);
    auto geometry = std::make_shared<ElementwiseGeometry>();
    detail::set_signature(*geometry, signature);
    ElementwiseShape& shape = geometry->shape = given;
    ElementwiseParams& params = geometry->params;
    require_rank(shape.lengths);
    params.function = operation.function;
    params.activation = operation.context.activation;
    geometry->inputs = operation.inputs;

    const bool rotates = operation.function == Function::rotate;
    Sizes other_lengths = shape.lengths;
    if (rotates && (shape.lengths.empty() || shape.lengths.back() % 2 != 0))
        detail::reject("the lengths are ", detail::join(shape.lengths), ", but a rotation needs the last to be even");
    if (rotates) other_lengths.back() /= 2;

    std::vector<RowAxis> axes;
    for (const std::int64_t length : shape.lengths) axes.push_back({length});
    const auto add = [&](Slot slot, const char* name, DataType type, TensorStorage& storage, int number) {
        const bool is_out = slot == Slot::out, is_whole = is_out || slot == Slot::a;
        add_tensor(
            *geometry, slot, is_out ? Access::written : Access::read_in_place,
            detail::resolve(
                {.name = name, .type = type, .lengths = is_whole ? shape.lengths : other_lengths, .is_written = is_out},
                storage));
        for (std::size_t i = 0; i < axes.size(); ++i) axes[i].step.of[number] = storage.strides[i];
        return Ref{.type = type, .exists = true};
    };
    params.inputs[0] = add(Slot::a, "a", signature.a[0].type, shape.a, 0);
    for (int i = 1; i < ElementwiseParams::max_inputs; ++i) {
        params.inputs[i].type = params.inputs[0].type;
        for (RowAxis& axis : axes) axis.step.of[i] = axis.step.of[0];
    }
    for (const Operand b : signature.b) params.inputs[1] = add(Slot::b, "b", b.type, shape.b, 1);
    for (const Operand d : signature.ds) params.inputs[2] = add(Slot::d0, "d0", d.type, shape.d0, 2);
    params.outputs[0] = params.outputs[1] =
        add(Slot::out, "the output", signature.out.type, shape.out, ElementwiseParams::of_outputs);
    if (geometry->is_empty) return Problem(std::move(geometry));

    if (rotates) pair_last_axis(*geometry, axes);
    for (const RowAxis& axis : simplified(axes, ElementwiseParams::of_outputs))
        params.axes.push(axis.length, axis.step);
    params.count = params.axes.count();
    params.element_step = params.axes.items[0].step;
    return Problem(std::move(geometry));
}

const ElementwiseShape& elementwise_shape(const Problem& problem) {
    require_elementwise(problem.signature());
    return static_cast<const detail::norm::ElementwiseGeometry&>(problem.data()).shape;
}

}  // namespace ck
