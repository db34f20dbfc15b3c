// The one place where a permute problem is validated and its axes are simplified.
#include <algorithm>
#include <numeric>

#include "ck/instances/detail/permute_geometry.hpp"
#include "kernel_signature.hpp"
#include "strided_tensor.hpp"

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

}  // namespace

Problem make_permute_problem(const Signature& signature, const PermuteShape& shape) {
    if (signature.op != Operator::permute) reject(to_string(signature), " is not a permute");
    auto permute = std::make_shared<detail::PermuteGeometry>();
    permute->signature = signature;
    permute->kernel_signature = detail::kernel_signature(signature);
    PermuteShape& settled = permute->shape = shape;
    settle_order(settled);
    Sizes out_lengths;
    for (const std::int64_t axis : settled.order) out_lengths.push_back(settled.lengths[axis]);
    permute->a = detail::resolve({"the input", signature.a[0].type, settled.lengths}, settled.in);
    permute->out = detail::resolve(
        {.name = "the output", .type = signature.out.type, .lengths = out_lengths, .is_written = true}, settled.out);
    if (permute->out.bytes > 0) permute->axes = simplified_axes(settled);
    permute->count = std::accumulate(out_lengths.begin(), out_lengths.end(), 1.0, std::multiplies<double>{});
    return Problem(std::move(permute));
}

const PermuteShape& permute_shape(const Problem& problem) {
    if (problem.signature().op != Operator::permute) reject(to_string(problem.signature()), " is not a permute");
    return static_cast<const detail::PermuteGeometry&>(problem.data()).shape;
}

}  // namespace ck
