// The one place where a permute problem is validated and its axes are simplified.
#include <algorithm>
#include <numeric>
#include <span>

#include "ck/instances/detail/permute_geometry.hpp"
#include "core/operator_info.hpp"
#include "core/strided_tensor.hpp"

namespace ck {
namespace {

using detail::PermuteAxis;
using detail::reject;

void settle_order(PermuteShape& shape) {
    const std::size_t rank = shape.lengths.size();
    if (rank < 1 || rank > max_permute_rank) reject("the rank is ", rank, " but must be from 1 to ", max_permute_rank);
    Sizes identity(rank);
    std::iota(identity.begin(), identity.end(), 0);
    if (shape.order.empty()) shape.order = identity;
    if (!std::ranges::is_permutation(shape.order, identity)) {
        reject("the order ", detail::join(shape.order), " is not a permutation of 0 to ", rank - 1);
    }
}

detail::PermuteAxes simplified_axes(const PermuteShape& shape) {
    std::vector<PermuteAxis> axes;
    for (std::size_t i = 0; i < shape.order.size(); ++i) {
        const std::int64_t source = shape.order[i];
        if (shape.lengths[source] > 1)
            axes.push_back({shape.lengths[source], shape.in.strides[source], shape.out.strides[i]});
    }
    std::ranges::sort(axes, {}, &PermuteAxis::out_stride);
    detail::PermuteAxes merged{axes.empty() ? PermuteAxis{} : axes[0]};
    for (std::size_t i = 1; i < axes.size(); ++i) {
        PermuteAxis& last = merged[merged.size() - 1];
        if (axes[i].in_stride == last.in_stride * last.length && axes[i].out_stride == last.out_stride * last.length) {
            last.length *= axes[i].length;
        } else {
            merged.push_back(axes[i]);
        }
    }
    return merged;
}

/// Pairs of 4-bit elements then move on the kernels for bytes.
void count_in_bytes(detail::PermuteGeometry& permute) {
    PermuteAxis& fastest = permute.axes[0];
    bool keeps_pairs = fastest.in_stride == 1 && fastest.out_stride == 1 && fastest.length % 2 == 0;
    for (PermuteAxis& axis : std::span(permute.axes.begin() + 1, permute.axes.end())) {
        keeps_pairs = keeps_pairs && axis.in_stride % 2 == 0 && axis.out_stride % 2 == 0;
        axis.in_stride /= 2;
        axis.out_stride /= 2;
    }
    if (!keeps_pairs)
        reject(
            "4-bit elements move in whole bytes, so the fastest axis must stay and its length and all other strides "
            "must be even");
    fastest.length /= 2;
    permute.count /= 2;
}

}  // namespace

Problem make_permute_problem(const Signature& signature, const PermuteShape& shape) {
    if (signature.op != Operator::permute) reject(to_string(signature), " is not a permute");
    auto permute = std::make_shared<detail::PermuteGeometry>();
    detail::set_signature(*permute, signature);
    PermuteShape& settled = permute->shape = shape;
    settle_order(settled);
    Sizes out_lengths;
    for (const std::int64_t axis : settled.order) out_lengths.push_back(settled.lengths[axis]);
    add_tensor(*permute, detail::Slot::a, Access::read,
               detail::resolve({"the input", signature.a[0].type, settled.lengths}, settled.in));
    add_tensor(
        *permute, detail::Slot::out, Access::written,
        detail::resolve({.name = "the output", .type = signature.out.type, .lengths = out_lengths, .is_written = true},
                        settled.out));
    permute->count = std::accumulate(out_lengths.begin(), out_lengths.end(), 1.0, std::multiplies<double>{});
    if (!permute->is_empty) permute->axes = simplified_axes(settled);
    if (!permute->is_empty && bits_of(signature.a[0].type) == 4) count_in_bytes(*permute);
    return Problem(std::move(permute));
}

const PermuteShape& permute_shape(const Problem& problem) {
    if (problem.signature().op != Operator::permute) reject(to_string(problem.signature()), " is not a permute");
    return static_cast<const detail::PermuteGeometry&>(problem.data()).shape;
}

}  // namespace ck
