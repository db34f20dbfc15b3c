// The one place where the quantising of activations is validated.
#include "ops/linear/rules.hpp"

namespace ck {

detail::linear::Quantisation detail::linear::bind_quantisation(const Request& request, const Arguments& arguments) {
    Quantisation all = static_cast<const QuantiseGeometry&>(request.problem).quantisation;
    all.from.data = const_cast<void*>(arguments.a);
    all.to.data = arguments.out;
    all.scales.data = static_cast<float*>(pointer_named(request.problem, arguments, "scales"));
    return all;
}

Problem make_quantise_problem(const Signature& signature, const QuantiseShape& given) {
    using namespace detail::linear;
    using detail::Slot;
    require_operator(signature, Operator::quantise);
    const DataType from = signature.a[0].type, to = signature.out.type;
    if (!(is_half(from) || from == DataType::f32) || (to != DataType::i8 && to != DataType::f8_ocp))
        detail::reject(to_string(signature), " has no meaning: quantise f16, bf16 or f32 to f8_ocp or i8");
    if (given.group_size != 0 && given.group_size != block_depth)
        detail::reject("group_size is ", given.group_size, " but must be 128, or 0 for a whole row");
    auto geometry = std::make_shared<QuantiseGeometry>();
    detail::set_signature(*geometry, signature);
    QuantiseShape& shape = geometry->shape = given;
    Quantisation& all = geometry->quantisation;
    all.rows = checked_side("m", shape.m, 0);
    all.length = checked_side("k", shape.k, 1);
    all.by_blocks = shape.group_size != 0;
    all.from = add_rows(*geometry, Slot::a, {"a", from, {shape.m, shape.k}}, shape.a);
    all.to = add_rows(*geometry, Slot::out,
                      {.name = "the output", .type = to, .lengths = {shape.m, shape.k}, .is_written = true}, shape.out);
    const Sizes lengths{shape.m, all.by_blocks ? detail::ceil_div(shape.k, block_depth) : 1};
    all.scales = add_scales(
        *geometry, {.name = "scales", .type = DataType::f32, .lengths = lengths, .is_written = true}, shape.scales);
    return Problem(std::move(geometry));
}

const QuantiseShape& quantise_shape(const Problem& problem) {
    detail::linear::require_operator(problem.signature(), Operator::quantise);
    return static_cast<const detail::linear::QuantiseGeometry&>(problem.data()).shape;
}

}  // namespace ck
