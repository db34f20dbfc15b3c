#include "ops/contraction/copy.hpp"

#include <algorithm>

#include "ck/instances/permute.hpp"
#include "ck/instances/registry.hpp"
#include "ck/instances/tuning.hpp"

namespace ck::detail::contraction {
namespace {

/// In the order of the target. At least one is left.
Axes merged_for_copy(Axes axes) {
    std::ranges::sort(axes, std::greater{}, [](const Axis& axis) { return axis.strides[Copy::of_target]; });
    Axes merged;
    for (Axis axis : axes) {
        if (!merged.empty() && continues(merged.back(), axis, Copy::of_source) &&
            continues(merged.back(), axis, Copy::of_target)) {
            axis.length *= merged.back().length;
            merged.pop_back();
        }
        merged.push_back(axis);
    }
    return merged.empty() ? Axes(1) : merged;
}

}  // namespace

Copy::Copy(DataType type, Axes axes, int source_alignment, int target_alignment) {
    const Signature signature = permute_signature(type);
    if (find_instances(signature).empty()) reject(why_no_instance(signature));
    axes = merged_for_copy(std::move(axes));
    transposes_ = axes.back().strides[of_source] != 1 || axes.back().strides[of_target] != 1;
    while (axes.size() > max_permute_rank) {
        // The fewest launches, but a tensor's contiguous axis stays with the kernel.
        const auto shortest = std::ranges::min_element(axes, {}, [](const Axis& axis) {
            return std::pair(axis.strides[of_source] == 1 || axis.strides[of_target] == 1, axis.length);
        });
        looped_.push_back(*shortest);
        axes.erase(shortest);
    }
    PermuteShape shape{.in = {.alignment = alignment_along(looped_, of_source, source_alignment, size_of(type))},
                       .out = {.alignment = alignment_along(looped_, of_target, target_alignment, size_of(type))}};
    for (const Axis& axis : axes) {
        shape.lengths.push_back(axis.length);
        shape.in.strides.push_back(axis.strides[of_source]);
        shape.out.strides.push_back(axis.strides[of_target]);
    }
    permute_ = make_permute_problem(signature, shape);
}

// Asking the permute's own models would make the first pick several times as slow.
double Copy::seconds(const Device& device) const {
    constexpr double launch_seconds = 2.5e-6;
    double bytes = size_of(permute_->signature().out.type);
    for (const std::int64_t length : permute_shape(*permute_).lengths) bytes *= double(length);
    const double share_of_peak = transposes_ ? 0.78 : 0.88;
    return double(length_of(looped_)) * (launch_seconds + 2 * bytes / (share_of_peak * device.memory_bytes_per_second));
}

void Copy::launch(const std::byte* source, std::byte* target, hipStream_t stream) const {
    const Plan plan = pick(*permute_, 0);
    const int bytes = size_of(permute_->signature().out.type);
    for (std::int64_t place = 0; place < length_of(looped_); ++place) {
        plan.launch({.a = source + offset_of(looped_, place, of_source) * bytes,
                     .out = target + offset_of(looped_, place, of_target) * bytes},
                    stream);
    }
}

}  // namespace ck::detail::contraction
