#include "ck/instances/detail/permute_geometry.hpp"
#include "core/sliding_window.hpp"

namespace ck::detail {
namespace {

Problem permute_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_permute_problem(
        signature, {fields.list("lengths"), fields.list("order"), fields.storage("in"), fields.storage("out")});
}

void list_permute_key(const ProblemData& problem, KeyFields& key) {
    const auto& permute = static_cast<const PermuteGeometry&>(problem);
    key.add("count", {static_cast<std::int64_t>(permute.count)});
    for (const PermuteAxis& axis : permute.axes) key.add("axis", {axis.length, axis.in_stride, axis.out_stride});
    add_alignments(key, problem);
}

Problem unfold_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_unfold_problem(signature, {.groups = fields.number("groups", 1),
                                           .n = fields.number("n"),
                                           .c = fields.number("c"),
                                           .input = fields.list("input"),
                                           .window = fields.window("window"),
                                           .output = fields.list("output"),
                                           .image = fields.storage("image"),
                                           .matrix = fields.storage("matrix"),
                                           .matrix_may_overlap = fields.number("matrix_may_overlap", 0) != 0});
}

void list_unfold_key(const ProblemData& problem, KeyFields& key) {
    const auto& unfold = static_cast<const UnfoldGeometry&>(problem);
    const Sizes& strides = unfold.shape.matrix.strides;
    add_key_fields(key, unfold, {unfold.shape.groups, unfold.shape.n, unfold.shape.c});
    add_key_fields(key, "image", unfold.x);
    key.add("matrix", {strides[0], strides[1], strides[2]});
    add_alignments(key, problem);
}

/// A copy depends only on the size of an element. Only a permute knows how to pair narrower ones.
Signature by_element_size(Signature signature) {
    const DataType type = signature.out.type;
    const bool copies = signature == strided_signature(signature.op, type, type) &&
                        (bits_of(type) >= 8 || signature.op == Operator::permute);
    return copies ? strided_signature(signature.op, same_size_type(type), same_size_type(type)) : signature;
}

}  // namespace

std::vector<OperatorInfo> describe_permute() {
    return {{Operator::permute, "permute", false, permute_from_fields, list_permute_key, by_element_size},
            {Operator::im2col, "im2col", false, unfold_from_fields, list_unfold_key, by_element_size},
            {Operator::col2im, "col2im", false, unfold_from_fields, list_unfold_key}};
}

}  // namespace ck::detail
