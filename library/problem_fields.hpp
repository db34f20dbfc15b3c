// All that tells two problems of one signature apart. Tuning files store it as text, so it may only ever grow.
#pragma once

#include <initializer_list>

#include "ck/instances/detail/conv_geometry.hpp"
#include "ck/instances/detail/gemm_geometry.hpp"
#include "ck/instances/detail/permute_geometry.hpp"

namespace ck::detail {

using FieldValues = std::initializer_list<std::int64_t>;

template <class Visit>
void visit_gemm_fields(const GemmGeometry& gemm, Visit& visit) {
    const auto matrix = [&](const char* name, const MatrixGeometry& one) {
        visit(name, {one.ld, one.batch_stride, one.alignment});
    };
    visit("mnk", {gemm.shape.m, gemm.shape.n, gemm.shape.k});
    visit("batch", {gemm.batch});
    matrix("a", gemm.a_matrix);
    matrix("b", gemm.b_matrix);
    for (const MatrixGeometry& d : gemm.d_matrices) matrix("d", d);
    matrix("out", gemm.out_matrix);
}

template <class Visit>
void visit_image_fields(const char* name, const ImageStrides& strides, Visit& visit) {
    visit(name, {strides.group, strides.n, strides.c, strides.spatial[0], strides.spatial[1], strides.spatial[2]});
}

template <class Visit>
void visit_window_fields(const WindowGeometry& window, FieldValues counts, Visit& visit) {
    visit("counts", counts);
    for (const AxisGeometry& axis : window.axes) {
        visit("axis",
              {axis.input, axis.output, axis.window, axis.stride, axis.dilation, axis.left_pad, axis.right_pad});
    }
}

template <class Visit>
void visit_conv_fields(const ConvGeometry& geometry, Visit& visit) {
    const ConvShape& shape = geometry.shape;
    visit_window_fields(geometry, {shape.groups, shape.n, shape.c, shape.k}, visit);
    visit_image_fields("a", geometry.conv.a.strides, visit);
    visit_image_fields("b", geometry.conv.b.strides, visit);
    for (const ConvTensor& d : geometry.conv.ds) {
        visit_image_fields("d", d.strides, visit);
        visit("d_alignment", {d.alignment});
    }
    visit_image_fields("out", geometry.conv.out.strides, visit);
}

/// Calls visit(name, FieldValues) for each field.
template <class Visit>
void visit_fields(const ProblemData& problem, Visit& visit) {
    switch (problem.signature.op) {
        case Operator::gemm:
            if (problem.groups.empty()) return visit_gemm_fields(static_cast<const GemmGeometry&>(problem), visit);
            visit("groups", {static_cast<std::int64_t>(problem.groups.size())});
            for (const auto& group : problem.groups) visit_gemm_fields(static_cast<const GemmGeometry&>(*group), visit);
            return;
        case Operator::conv_fwd:
        case Operator::conv_bwd_data:
        case Operator::conv_bwd_weight: visit_conv_fields(static_cast<const ConvGeometry&>(problem), visit); break;
        case Operator::pool_fwd:
        case Operator::pool_bwd: {
            const auto& pool = static_cast<const PoolGeometry&>(problem);
            visit_window_fields(pool, {pool.shape.n, pool.shape.c}, visit);
            visit_image_fields("x", pool.x, visit);
            visit_image_fields("y", pool.y, visit);
            visit("options", {!pool.shape.propagate_nan, pool.shape.count_include_pad});
            break;
        }
        case Operator::pool_scatter: {
            const ScatterShape& shape = static_cast<const ScatterGeometry&>(problem).shape;
            visit("counts", {shape.y_count, shape.x_count, shape.indices_repeat});
            break;
        }
        case Operator::im2col:
        case Operator::col2im: {
            const auto& unfold = static_cast<const UnfoldGeometry&>(problem);
            const Sizes& strides = unfold.shape.matrix.strides;
            visit_window_fields(unfold, {unfold.shape.groups, unfold.shape.n, unfold.shape.c}, visit);
            visit_image_fields("image", unfold.x, visit);
            visit("matrix", {strides[0], strides[1], strides[2]});
            break;
        }
        case Operator::permute: {
            const auto& permute = static_cast<const PermuteGeometry&>(problem);
            visit("count", {static_cast<std::int64_t>(permute.count)});
            for (const PermuteAxis& axis : permute.axes) visit("axis", {axis.length, axis.in_stride, axis.out_stride});
            break;
        }
    }
    visit("alignments", {problem.a.alignment, problem.b.alignment, problem.out.alignment});
}

}  // namespace ck::detail
