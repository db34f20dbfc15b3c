#include "core/operator_info.hpp"
#include "ops/linear/geometry.hpp"

namespace ck::detail {
namespace {

Problem linear_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_linear_problem(signature, {.m = fields.number("m"),
                                           .n = fields.number("n"),
                                           .k = fields.number("k"),
                                           .experts = fields.number("experts", 0),
                                           .group_size = fields.number("group_size", 0),
                                           .is_reordered = fields.number("is_reordered", 0) != 0,
                                           .has_bias = fields.number("has_bias", 0) != 0,
                                           .a = fields.storage("a"),
                                           .b = fields.storage("b"),
                                           .out = fields.storage("out"),
                                           .a_scales = fields.storage("a_scales")});
}

Problem moe_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_moe_problem(signature, {.tokens = fields.number("tokens"),
                                        .experts = fields.number("experts"),
                                        .topk = fields.number("topk"),
                                        .hidden = fields.number("hidden"),
                                        .inner = fields.number("inner"),
                                        .group_size = fields.number("group_size", 0),
                                        .a = fields.storage("a"),
                                        .out = fields.storage("out")});
}

Problem pack_from_fields(const Signature& signature, ShapeFields& fields) {
    const auto flag = [&](const char* name) { return fields.number(name, 0) != 0; };
    return make_pack_problem(signature, {.n = fields.number("n"),
                                         .k = fields.number("k"),
                                         .experts = fields.number("experts", 0),
                                         .group_size = fields.number("group_size", 0),
                                         .has_zero_points = flag("has_zero_points"),
                                         .is_reordered = flag("is_reordered"),
                                         .is_gated = flag("is_gated")});
}

Problem quantise_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_quantise_problem(signature, {.m = fields.number("m"),
                                             .k = fields.number("k"),
                                             .group_size = fields.number("group_size", 0),
                                             .a = fields.storage("a"),
                                             .out = fields.storage("out"),
                                             .scales = fields.storage("scales")});
}

void list_layer_key(const ProblemData& problem, KeyFields& key) {
    const auto& layer = static_cast<const linear::LayerGeometry&>(problem);
    key.add("form", {layer.products[0].experts, layer.moe.topk, layer.linear.group_size + layer.moe.group_size,
                     layer.linear.is_reordered, layer.linear.has_bias});
    for (const linear::Product& product : layer.products) {
        key.add("mnk", {product.m, product.rows.count, product.k});
        key.add("strides", {product.x.ld, product.weights.ld, product.expert_bytes, product.out.ld,
                            product.x_scales.row_stride, product.x_scales.group_stride});
    }
    add_alignments(key, problem);
}

void list_pack_key(const ProblemData& problem, KeyFields& key) {
    const PackShape& shape = static_cast<const linear::PackGeometry&>(problem).shape;
    key.add("sizes", {shape.n, shape.k, shape.experts, shape.group_size});
    key.add("form", {shape.has_zero_points, shape.is_reordered, shape.is_gated});
}

void list_quantise_key(const ProblemData& problem, KeyFields& key) {
    const linear::Quantisation& all = static_cast<const linear::QuantiseGeometry&>(problem).quantisation;
    key.add("sizes", {all.rows, all.length, all.by_blocks});
    key.add("strides", {all.from.ld, all.to.ld, all.scales.row_stride, all.scales.group_stride});
    add_alignments(key, problem);
}

/// Gates and experts are settled at run time.
Signature as_plain_product(Signature signature) {
    return linear::product_signature(signature.a_compute, signature.b[0].type, signature.out.type);
}

Signature as_any_packing(Signature) { return linear::PackSpec::signature; }

}  // namespace

std::vector<OperatorInfo> describe_linear() {
    OperatorInfo linear{Operator::linear, "linear", true, linear_from_fields, list_layer_key, as_plain_product};
    OperatorInfo moe{Operator::moe, "moe", true, moe_from_fields, list_layer_key, as_plain_product};
    // Packed weights are the caller's own, and a layer rounds between its products, to fp8 at worst.
    linear.spread = 0x1p-10;
    moe.spread = 0x1p-4;
    return {linear,
            moe,
            {Operator::pack, "pack", false, pack_from_fields, list_pack_key, as_any_packing},
            {Operator::quantise, "quantise", false, quantise_from_fields, list_quantise_key}};
}

}  // namespace ck::detail
