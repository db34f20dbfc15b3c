#include "core/sliding_window.hpp"

namespace ck::detail {
namespace {

Problem pool_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_pool_problem(signature, {.n = fields.number("n"),
                                         .c = fields.number("c"),
                                         .input = fields.list("input"),
                                         .window = fields.window("window"),
                                         .output = fields.list("output"),
                                         .x = fields.storage("x"),
                                         .y = fields.storage("y"),
                                         .propagate_nan = fields.number("skip_nan", 0) == 0,
                                         .count_include_pad = fields.number("exclude_pad", 0) == 0});
}

void list_pool_key(const ProblemData& problem, KeyFields& key) {
    const auto& pool = static_cast<const PoolGeometry&>(problem);
    add_key_fields(key, pool, {pool.shape.n, pool.shape.c});
    add_key_fields(key, "x", pool.x);
    add_key_fields(key, "y", pool.y);
    key.add("options", {pool.shape.propagate_nan ? 0 : 1, pool.shape.count_include_pad ? 1 : 0});
    add_alignments(key, problem);
}

/// The rule for NaN changes no ranking.
Problem with_other_nan_rule(const Problem& problem) {
    PoolShape shape = pool_shape(problem);
    shape.propagate_nan = !shape.propagate_nan;
    return make_pool_problem(problem.signature(), shape);
}

Problem scatter_from_fields(const Signature& signature, ShapeFields& fields) {
    return make_scatter_problem(
        signature, {fields.number("y_count"), fields.number("x_count"), fields.number("indices_repeat", 1) != 0});
}

void list_scatter_key(const ProblemData& problem, KeyFields& key) {
    const ScatterShape& shape = static_cast<const ScatterGeometry&>(problem).shape;
    key.add("counts", {shape.y_count, shape.x_count, shape.indices_repeat ? 1 : 0});
    add_alignments(key, problem);
}

}  // namespace

std::vector<OperatorInfo> describe_pool() {
    const auto direction = [](Operator op, const char* name) {
        OperatorInfo info{op, name, false, pool_from_fields, list_pool_key};
        info.twin = with_other_nan_rule;
        return info;
    };
    return {direction(Operator::pool_fwd, "pool_fwd"),
            direction(Operator::pool_bwd, "pool_bwd"),
            {Operator::pool_scatter, "pool_scatter", false, scatter_from_fields, list_scatter_key}};
}

}  // namespace ck::detail
