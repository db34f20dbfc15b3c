#include "ops/contraction/fold.hpp"

#include <algorithm>

#include "ops/contraction/geometry.hpp"

namespace ck::detail::contraction {
namespace {

/// The host describes each group anew in every launch.
constexpr std::int64_t max_groups = 32;

/// Sorts the axes, and cuts them wherever one of the kept tensors has a gap or another order.
std::vector<Axes> runs_of(Axes axes, TensorSet kept) {
    // The others only break ties, so that their copies have long rows.
    std::ranges::stable_sort(axes, std::greater{}, [&](const Axis& axis) {
        Axis in_kept = axis;
        for (std::size_t tensor = 0; tensor < max_tensors; ++tensor) in_kept.strides[tensor] *= kept[tensor] ? 1 : 0;
        return std::pair(in_kept.strides, axis.strides);
    });
    std::vector<Axes> runs;
    for (const Axis& axis : axes) {
        bool goes_on = !runs.empty();
        for (std::size_t tensor = 0; goes_on && tensor < max_tensors; ++tensor)
            goes_on = !kept[tensor] || continues(runs.back().back(), axis, tensor);
        (goes_on ? runs.back() : runs.emplace_back()).push_back(axis);
    }
    return runs;
}

/// Takes the longest, unless another is contiguous in one of those tensors.
Axes take_run(std::vector<Axes>& runs, TensorSet contiguous_in) {
    if (runs.empty()) return {};
    const auto best = std::ranges::max_element(runs, {}, [&](const Axes& run) {
        bool is_contiguous = false;
        for (std::size_t tensor = 0; tensor < max_tensors; ++tensor)
            is_contiguous |= contiguous_in[tensor] && run.back().strides[tensor] == 1;
        return std::pair(is_contiguous, length_of(run));
    });
    Axes taken = std::move(*best);
    runs.erase(best);
    return taken;
}

}  // namespace

std::optional<Fold> fold_for(const Geometry& geometry, TensorSet kept) {
    std::vector<Axes> outer = runs_of(geometry.batch, kept), taps = runs_of(geometry.k, kept);
    const auto take_side = [&](const Axes& axes) {
        std::vector<Axes> runs = runs_of(axes, kept);
        Axes side = take_run(runs, kept);
        outer.insert(outer.end(), runs.begin(), runs.end());
        return side;
    };
    Fold fold;
    fold.m = take_side(geometry.m);
    fold.n = take_side(geometry.n);
    fold.k = take_run(taps, kept);
    fold.is_convolution = !taps.empty();
    if (fold.is_convolution && (taps.size() > 1 || !outer.empty())) return std::nullopt;
    fold.batch = take_run(fold.is_convolution ? taps : outer, {});
    for (const Axes& run : outer) fold.groups.insert(fold.groups.end(), run.begin(), run.end());
    return length_of(fold.groups) <= max_groups ? std::optional(fold) : std::nullopt;
}

}  // namespace ck::detail::contraction
