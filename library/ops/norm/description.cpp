#include "core/operator_info.hpp"
#include "ops/norm/operations.hpp"

namespace ck::detail {
namespace {

/// A small tensor is asked for by the bits of its elements.
std::optional<DataType> small_type(ShapeFields& fields, const std::string& tensor, DataType x) {
    const std::int64_t bits = fields.number(tensor + "_bits", 0);
    if (bits == 0) return std::nullopt;
    if (bits != 32 && bits != bits_of(x)) reject(tensor, "_bits is ", bits, " but must be 32 or those of x");
    return bits == 32 ? DataType::f32 : x;
}

Problem norm_from_fields(const Signature& signature, ShapeFields& fields) {
    const auto small = [&](const char* tensor) { return small_type(fields, tensor, signature.a[0].type); };
    const auto flag = [&](const char* name) { return fields.number(name, 0) != 0; };
    const TensorStorage residual = fields.storage("residual");
    return make_norm_problem(signature, {.lengths = fields.list("lengths"),
                                         .axes = fields.list("axes"),
                                         .parameter_axes = fields.list("parameter_axes"),
                                         .x = fields.storage("x"),
                                         .y = fields.storage("y"),
                                         .dx = fields.storage("dx"),
                                         .weight = small("weight"),
                                         .bias = small("bias"),
                                         .mean = small("mean"),
                                         .inverse_deviation = small("inverse_deviation"),
                                         .running = small("running"),
                                         .weight_gradient = small("weight_gradient"),
                                         .bias_gradient = small("bias_gradient"),
                                         .parameters = fields.storage("parameters"),
                                         .statistics = fields.storage("statistics"),
                                         .uses_running = flag("uses_running"),
                                         .is_running_biased = flag("is_running_biased"),
                                         .has_output = !flag("skip_output"),
                                         .residual = flag("has_residual") ? std::optional(residual) : std::nullopt,
                                         .has_sum = flag("has_sum"),
                                         .has_scales = flag("has_scales")});
}

Problem softmax_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_softmax_problem(signature, {fields.list("lengths"), fields.list("axes"), fields.storage("a"),
                                            fields.storage("b"), fields.storage("out")});
}

Problem reduce_from_fields(const Signature& signature, ShapeFields& fields) {
    const std::int64_t bits = fields.number("indices_bits", 0);
    if (bits != 0 && bits != 32 && bits != 64) reject("indices_bits is ", bits, " but must be 32 or 64");
    return make_reduce_problem(
        signature, {fields.list("lengths"), fields.list("axes"), fields.storage("in"), fields.storage("out"),
                    bits == 0 ? std::nullopt : std::optional(bits == 32 ? DataType::i32 : DataType::i64),
                    fields.number("skip_nan", 0) == 0});
}

Problem elementwise_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_elementwise_problem(signature, {fields.list("lengths"), fields.storage("a"), fields.storage("b"),
                                                fields.storage("d0"), fields.storage("out")});
}

void add_axis_key(KeyFields& key, const char* name, std::int64_t length, const norm::Offsets& step) {
    key.add(name, {length, step.of[0], step.of[1], step.of[2], step.of[3], step.of[4]});
}

void add_tensor_keys(KeyFields& key, const ProblemData& problem) {
    for (const TensorExtent& tensor : problem.tensors) key.add(tensor.role, {bits_of(tensor.type), tensor.alignment});
}

void list_rows_key(const ProblemData& problem, KeyFields& key) {
    const auto& geometry = static_cast<const norm::RowGeometry&>(problem);
    const norm::Context& context = geometry.context;
    // A pick is remembered with its problem, under the numbers alone.
    std::int64_t tensors = 0;
    for (const norm::Ref* tensor :
         {&context.second, &context.out, &context.sum, &context.weight, &context.bias, &context.weight_gradient,
          &context.bias_gradient, &context.mean, &context.inverse_deviation, &context.running_mean, &context.scales,
          &context.indices})
        tensors = 2 * tensors + (tensor->exists ? 1 : 0);
    key.add("form",
            {tensors, context.uses_running, context.unbiasing != 1, context.skips_nan, std::ssize(geometry.axes)});
    for (const norm::RowAxis& axis : geometry.axes) {
        key.add("reduced", {axis.is_reduced});
        add_axis_key(key, "axis", axis.length, axis.step);
    }
    add_tensor_keys(key, problem);
}

void list_elementwise_key(const ProblemData& problem, KeyFields& key) {
    const auto& geometry = static_cast<const norm::ElementwiseGeometry&>(problem);
    key.add("form", {geometry.params.count, geometry.to_input_partner, geometry.to_output_partner});
    for (const norm::Axis& axis : geometry.params.axes) add_axis_key(key, "axis", axis.length, axis.step);
    add_tensor_keys(key, problem);
}

/// One that has no meaning stays, and so finds no instance.
Signature by_type_of_x(Signature signature) {
    try {
        const norm::Kind kind = norm::operation_of(signature).kind;
        const DataType type = signature.a[0].type;
        if (signature.op == Operator::elementwise)
            return norm::kernels_for(signature.op, "copy", type, signature.a_compute);
        return norm::kernels_for(kind, type, signature.a_compute);
    } catch (const Error&) {
        return signature;
    }
}

}  // namespace

std::vector<OperatorInfo> describe_norm() {
    return {{Operator::norm_fwd, "norm_fwd", false, norm_from_fields, list_rows_key, by_type_of_x},
            {Operator::norm_bwd, "norm_bwd", true, norm_from_fields, list_rows_key, by_type_of_x},
            {Operator::softmax_fwd, "softmax_fwd", false, softmax_from_fields, list_rows_key, by_type_of_x},
            {Operator::softmax_bwd, "softmax_bwd", true, softmax_from_fields, list_rows_key, by_type_of_x},
            {Operator::reduce, "reduce", false, reduce_from_fields, list_rows_key, by_type_of_x},
            {Operator::elementwise, "elementwise", false, elementwise_from_fields, list_elementwise_key, by_type_of_x}};
}

}  // namespace ck::detail
