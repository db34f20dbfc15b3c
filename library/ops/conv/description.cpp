#include "ck/instances/detail/conv_geometry.hpp"
#include "core/sliding_window.hpp"

namespace ck::detail {
namespace {

Problem conv_from_fields(const Signature& signature, ShapeFields& fields) {
    ConvShape shape{.groups = fields.number("groups", 1),
                    .n = fields.number("n"),
                    .c = fields.number("c"),
                    .k = fields.number("k"),
                    .input = fields.list("input"),
                    .filter = fields.window("filter"),
                    .output = fields.list("output"),
                    .x = fields.storage("x"),
                    .w = fields.storage("w"),
                    .y = fields.storage("y")};
    for (std::size_t i = 0; i < signature.ds.size(); ++i) shape.ds.push_back(fields.storage(role_of_d(signature, i)));
    return make_conv_problem(signature, shape);
}

void list_conv_key(const ProblemData& problem, KeyFields& key) {
    const auto& geometry = static_cast<const ConvGeometry&>(problem);
    const ConvShape& shape = geometry.shape;
    add_key_fields(key, geometry, {shape.groups, shape.n, shape.c, shape.k});
    add_key_fields(key, "a", geometry.conv.a.strides);
    add_key_fields(key, "b", geometry.conv.b.strides);
    for (const ConvTensor& d : geometry.conv.ds) {
        add_key_fields(key, "d", d.strides);
        key.add("d_alignment", {d.alignment});
    }
    add_key_fields(key, "out", geometry.conv.out.strides);
    add_alignments(key, problem);
}

/// A convolution adds the two tensors of an operand in its workspace first, and then sees only one.
void merge_addend(SmallList<Operand, max_operand_tensors>& tensors, FunctorName& functor) {
    const Operand first = tensors[0];
    if (functor != "scale_add" || tensors.size() != 2 || first != tensors[1]) return;
    if (first.type != same_size_type(first.type) && first.type != DataType::bf16) return;
    tensors = {first};
    functor = {};
}

Signature with_addends_merged(Signature signature) {
    merge_addend(signature.a, signature.a_functor);
    merge_addend(signature.b, signature.b_functor);
    return signature;
}

}  // namespace

std::vector<OperatorInfo> describe_conv() {
    const auto direction = [](Operator op, const char* name) {
        OperatorInfo info{op, name, true, conv_from_fields, list_conv_key, with_addends_merged};
        info.f32_serves_tf32 = true;
        return info;
    };
    OperatorInfo forward = direction(Operator::conv_fwd, "conv_fwd");
    forward.layout_of_d = [](const Signature&, bool, bool) { return Layout::strided; };
    return {forward, direction(Operator::conv_bwd_data, "conv_bwd_data"),
            direction(Operator::conv_bwd_weight, "conv_bwd_weight")};
}

}  // namespace ck::detail
