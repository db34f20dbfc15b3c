// The one place where the packing of weights is validated.
#include "ops/linear/rules.hpp"

namespace ck {
namespace detail::linear {
namespace {

Format format_named(const FunctorName& name) {
    constexpr std::string_view names[] = {"plain", "gptq", "gptq_v2", "awq", "compressed_tensors"};
    const auto* const found = std::ranges::find(names, name.view());
    if (found == std::end(names))
        reject("the format is '", name.view(), "' but must be plain, gptq, gptq_v2, awq or compressed_tensors");
    return static_cast<Format>(found - names);
}

void add_checkpoint(PackGeometry& geometry) {
    const Packing& packing = geometry.packing;
    const std::int64_t matrices = packing.matrices, n = packing.rows.count, k = packing.k,
                       groups = packing.group_count();
    const int per_word = 32 / packing.layout.bits;
    const bool is_plain = packing.format == Format::plain;
    const std::int64_t code_words =
        packing.format == Format::awq ? k * ceil_div(n, per_word) : n * ceil_div(k, per_word);
    add_tensor(geometry, Slot::a, Access::read,
               is_plain
                   ? dense_extent("the codes", packing.weight_type == DataType::i4 ? DataType::u8 : packing.weight_type,
                                  {matrices, n, ceil_div(k, per_word / 4)})
                   : dense_extent("the codes", DataType::i32, {matrices, code_words}));
    add_tensor(geometry, Slot::b, Access::read, dense_extent("the scales", packing.scale_type, {matrices, n, groups}));
    if (geometry.shape.has_zero_points) {
        add_tensor(geometry, "zero_points", Access::read,
                   dense_extent("zero_points", is_plain ? DataType::i8 : DataType::i32,
                                {matrices, is_plain ? n : ceil_div(n, per_word), groups}));
    }
    if (geometry.shape.is_reordered)
        add_tensor(geometry, "groups", Access::read_structured, dense_extent("groups", DataType::i32, {k}));
}

}  // namespace

Packing bind_packing(const Request& request, const Arguments& arguments) {
    Packing packing = static_cast<const PackGeometry&>(request.problem).packing;
    packing.codes = arguments.a;
    packing.scales = arguments.b;
    packing.zero_points = pointer_named(request.problem, arguments, "zero_points");
    packing.groups = static_cast<const int*>(pointer_named(request.problem, arguments, "groups"));
    packing.out = static_cast<std::uint32_t*>(arguments.out);
    return packing;
}

}  // namespace detail::linear

Signature pack_signature(FunctorName format, DataType weights, DataType scales, DataType activations) {
    Signature signature = detail::linear::product_signature(weights, scales, activations);
    signature.op = Operator::pack;
    signature.a_functor = format;
    return signature;
}

Problem make_pack_problem(const Signature& signature, const PackShape& shape) {
    using namespace detail::linear;
    using detail::reject;
    require_operator(signature, Operator::pack);
    const DataType weights = signature.a[0].type, scales = signature.b[0].type;
    const Format format = format_named(signature.a_functor);
    if (!can_be_packed(weights) || !(is_half(scales) || scales == DataType::f32) || !is_half(signature.out.type))
        reject(to_string(signature),
               " has no meaning: pack i4, i8 or f8_ocp with scales of f16, bf16 or f32, for f16 or bf16");
    if ((weights == DataType::f8_ocp && format != Format::plain) || (weights == DataType::i8 && format == Format::awq))
        reject("the format ", signature.a_functor.view(), " has no weights of ", to_string(weights));
    if (weights == DataType::f8_ocp && shape.has_zero_points) reject("fp8 weights have no zero points");
    if (shape.is_reordered && (shape.group_size == 0 || shape.experts > 0))
        reject("is_reordered needs a group_size, and no experts");

    auto geometry = std::make_shared<PackGeometry>();
    detail::set_signature(*geometry, signature);
    geometry->shape = shape;
    const int k = checked_side("k", shape.k, 1);
    const BlockLayout layout = checked_layout(weights, shape.group_size, k, "k");
    const Packing& packing =
        geometry->packing = {.format = format,
                             .weight_type = weights,
                             .scale_type = scales,
                             .x_type = signature.out.type,
                             .rows = checked_rows(shape.n, shape.is_gated),
                             .k = k,
                             .group_size = shape.group_size == 0 ? k : static_cast<int>(shape.group_size),
                             .matrices = std::max(checked_side("experts", shape.experts, 0, max_experts), 1),
                             .layout = layout};
    add_checkpoint(*geometry);
    add_tensor(*geometry, detail::Slot::out, Access::written,
               packed_extent("the output", packing.matrices, packed_matrix_bytes(packing.rows, k, layout),
                             shape.is_reordered ? k : 0));
    return Problem(std::move(geometry));
}

const PackShape& pack_shape(const Problem& problem) {
    detail::linear::require_operator(problem.signature(), Operator::pack);
    return static_cast<const detail::linear::PackGeometry&>(problem.data()).shape;
}

}  // namespace ck
