#include "ops/contraction/composite.hpp"
#include "ops/contraction/geometry.hpp"

namespace ck::detail {
namespace {

Problem contraction_from_fields(const Signature& signature, ShapeFields& fields) {
    ContractionShape shape{.batch = fields.list("batch"),
                           .m = fields.list("m"),
                           .n = fields.list("n"),
                           .k = fields.list("k"),
                           .a = fields.storage("a"),
                           .b = fields.storage("b"),
                           .out = fields.storage("out")};
    for (std::size_t i = 0; i < signature.ds.size(); ++i) shape.ds.push_back(fields.storage(role_of_d(signature, i)));
    return make_contraction_problem(signature, shape);
}

void list_contraction_key(const ProblemData& problem, KeyFields& key) {
    const auto& geometry = static_cast<const contraction::Geometry&>(problem);
    key.add("ranks",
            {std::ssize(geometry.batch), std::ssize(geometry.m), std::ssize(geometry.n), std::ssize(geometry.k)});
    for (const contraction::Axes* kind : {&geometry.batch, &geometry.m, &geometry.n, &geometry.k}) {
        for (const auto& [length, strides] : *kind) {
            key.add("axis",
                    {length, strides[contraction::of_a], strides[contraction::of_b], strides[contraction::of_out]});
            for (std::size_t d = contraction::first_d; d < problem.tensors.size(); ++d) key.add("d", {strides[d]});
        }
    }
    for (const TensorStorage& d : geometry.shape.ds) key.add("d_alignment", {d.alignment});
    add_alignments(key, problem);
}

}  // namespace

std::vector<OperatorInfo> describe_contraction() {
    return {{.op = Operator::contraction,
             .name = "contraction",
             .needs_b = true,
             .make_problem = contraction_from_fields,
             .list_key_fields = list_contraction_key,
             .layout_of_d = [](const Signature&, bool, bool) { return Layout::strided; },
             .composite = &contraction::composite}};
}

}  // namespace ck::detail
