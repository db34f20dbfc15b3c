#include <functional>
#include <utility>

#include "ck/instances/detail/gemm_geometry.hpp"
#include "core/operator_info.hpp"

namespace ck::detail {
namespace {

/// A grouped problem has a value for each group in any list.
Problem gemm_from_fields(const Signature& signature, ShapeFields& fields) {
    const bool is_grouped = !fields.list("groups").empty();
    const std::int64_t count = fields.number("groups", 1);
    if (count < 0 || count > 1 << 24) reject("groups is ", count, " but must be from 0 to 2^24");
    std::vector<GemmShape> groups(count);
    const auto read = [&](const std::string& name, bool is_required, auto set) {
        const Sizes values = fields.list(name);
        if (values.empty() && (!is_required || count == 0)) return;
        if (values.size() != 1 && std::ssize(values) != count)
            reject("the field ", name, " has ", values.size(), " values but needs one",
                   is_grouped ? ", or one for each group" : "");
        for (std::size_t i = 0; i < groups.size(); ++i) set(groups[i], values[i % values.size()]);
    };
    for (const auto& [name, member] :
         {std::pair{"m", &GemmShape::m}, {"n", &GemmShape::n}, {"k", &GemmShape::k}, {"batch", &GemmShape::batch}})
        read(name, member != &GemmShape::batch,
             [own = member](GemmShape& shape, std::int64_t value) { shape.*own = value; });
    const auto read_matrix = [&](const std::string& role, auto storage_in) {
        read(role + "_ld", false, [&](GemmShape& shape, std::int64_t value) { storage_in(shape).ld = value; });
        read(role + "_batch_stride", false,
             [&](GemmShape& shape, std::int64_t value) { storage_in(shape).batch_stride = value; });
        read(role + "_alignment", false, [&](GemmShape& shape, std::int64_t value) {
            storage_in(shape).alignment = checked_alignment(role, value);
        });
    };
    read_matrix("a", std::mem_fn(&GemmShape::a));
    read_matrix("b", std::mem_fn(&GemmShape::b));
    read_matrix("out", std::mem_fn(&GemmShape::out));
    for (std::size_t i = 0; i < signature.ds.size(); ++i) {
        for (GemmShape& shape : groups) shape.ds.push_back({});
        read_matrix(role_of_d(signature, i), [i](GemmShape& shape) -> MatrixStorage& { return shape.ds[i]; });
    }
    return is_grouped ? make_grouped_problem(signature, groups) : make_problem(signature, groups[0]);
}

void list_product_key(const ProblemData& product, KeyFields& key) {
    const auto& gemm = static_cast<const GemmGeometry&>(product);
    const auto matrix = [&](const char* name, const MatrixGeometry& one) {
        key.add(name, {one.ld, one.batch_stride, one.alignment});
    };
    key.add("mnk", {gemm.shape.m, gemm.shape.n, gemm.shape.k});
    key.add("batch", {gemm.batch});
    matrix("a", gemm.a_matrix);
    matrix("b", gemm.b_matrix);
    for (const MatrixGeometry& d : gemm.d_matrices) matrix("d", d);
    matrix("out", gemm.out_matrix);
}

void list_gemm_key(const ProblemData& problem, KeyFields& key) {
    if (problem.groups.empty()) return list_product_key(problem, key);
    key.add("groups", {std::ssize(problem.groups)});
    for (const auto& group : problem.groups) list_product_key(*group, key);
}

/// Of the product B'A', which has the same memory as AB.
Signature transposed(Signature signature) {
    const auto transpose = [](Operand& operand) {
        operand.layout = operand.layout == Layout::row ? Layout::col : Layout::row;
    };
    std::swap(signature.a, signature.b);
    std::swap(signature.a_compute, signature.b_compute);
    std::swap(signature.a_functor, signature.b_functor);
    for (Operand& a : signature.a) transpose(a);
    for (Operand& b : signature.b) transpose(b);
    for (Operand& d : signature.ds) transpose(d);
    transpose(signature.out);
    return signature;
}

}  // namespace

std::vector<OperatorInfo> describe_gemm() {
    return {{.op = Operator::gemm,
             .name = "gemm",
             .needs_b = true,
             .make_problem = gemm_from_fields,
             .list_key_fields = list_gemm_key,
             // A column-major output needs no kernels of its own.
             .to_kernels = [](Signature own) { return own.out.layout == Layout::col ? transposed(own) : own; },
             .from_kernels =
                 [](const Signature& kernels, const Signature& wanted) {
                     return wanted.out.layout == Layout::col ? transposed(kernels) : kernels;
                 },
             .layout_of_d =
                 [](const Signature& own, bool has_rows, bool has_columns) {
                     return has_rows && has_columns ? own.out.layout : has_columns ? Layout::row : Layout::col;
                 }}};
}

}  // namespace ck::detail
