#include "core/overlap.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "ck/instances/contraction.hpp"
#include "core/pointers.hpp"

namespace ck::detail {
namespace {

enum class Use : std::uint8_t { read, added, written };

struct Region {
    std::uintptr_t first, end;
    const TensorExtent* tensor;  // null for the workspace, which has no gaps
    Use use;
    int group;  // -1 if the problem has none

    std::string name() const {
        return text(tensor == nullptr ? "the workspace" : tensor->name, group < 0 ? "" : text(" of group ", group));
    }
};

/// Whether two regions share a byte.
///
/// One is walked up from its first byte and the other down from its last. They meet if the steps of both add up to the
/// distance between those. That is a knapsack problem, but views of one tensor leave each stride two or three choices.
class Meeting {
public:
    Meeting(const Region& one, const Region& other, std::int64_t& tries_left) : tries_left_(tries_left) {
        for (const Region* region : {&one, &other}) {
            if (region->tensor == nullptr || region->tensor->axes.empty()) {
                add({static_cast<std::int64_t>(region->end - region->first), 1});
            } else {
                for (const ByteAxis axis : region->tensor->axes) add(axis);
            }
        }
        std::ranges::sort(steps_, std::greater{}, &Step::stride);
        distance_ = static_cast<std::int64_t>(other.end - 1 - one.first);
    }

    /// False as well if the tries run out.
    bool is_certain() { return can_sum_to(distance_, {steps_.begin(), steps_.end()}); }

private:
    struct Step {
        std::int64_t stride, most;
    };

    void add(ByteAxis axis) {
        if (axis.stride == 0 || axis.length == 1) return;
        const auto same = std::ranges::find(steps_, axis.stride, &Step::stride);
        if (same == steps_.end()) return steps_.push_back({axis.stride, axis.length - 1});
        same->most += axis.length - 1;
    }

    // NOLINTNEXTLINE(misc-no-recursion): once for each axis
    bool can_sum_to(std::int64_t target, std::span<const Step> steps) {
        if (steps.empty()) return target == 0;
        const auto [stride, most] = steps.front();
        std::int64_t rest = 0, divisor = stride;
        for (const Step& step : steps.subspan(1)) {
            rest += step.stride * step.most;
            divisor = std::gcd(divisor, step.stride);
        }
        if (target % divisor != 0) return false;
        for (std::int64_t count = std::min(most, target / stride); count >= 0 && target - count * stride <= rest;
             --count) {
            if (--tries_left_ < 0) return false;
            if (can_sum_to(target - count * stride, steps.subspan(1))) return true;
        }
        return false;
    }

    /// Those of a contraction, and the bytes of an element.
    static constexpr std::size_t max_axes = 3 * max_contraction_rank + 1;
    SmallList<Step, 2 * max_axes> steps_;
    std::int64_t distance_;
    std::int64_t& tries_left_;
};

bool is_in_place(const Region& d, const Region& out) {
    return d.use == Use::added && d.group == out.group && d.first == out.first && out.tensor != nullptr &&
           d.tensor->axes == out.tensor->axes;
}

[[noreturn]] void reject_overlap(const Region& written, const Region& other) {
    reject(written.name(), " overlaps ", other.name(),
           other.use == Use::added  ? ", which may only be the output itself, with the same type and strides"
           : other.use == Use::read ? ", which is still read while that is written"
                                    : ", and both are written");
}

void check_regions(std::span<Region> regions) {
    // Enough for any views of one tensor, and for a launch still to take under a millisecond.
    std::int64_t tries_left = 20000 + 64 * std::ssize(regions);
    std::ranges::sort(regions, {}, &Region::first);
    const auto is_written = [](const Region& region) { return region.use == Use::written; };
    // Many groups may read one tensor, so a region that is only read skips to the next written one.
    auto next_written = regions.begin();
    for (auto one = regions.begin(); one != regions.end() && tries_left > 0; ++one) {
        if (next_written <= one) next_written = std::find_if(one + 1, regions.end(), is_written);
        for (auto other = is_written(*one) ? one + 1 : next_written; other != regions.end() && other->first < one->end;
             ++other) {
            if (!is_written(*one) && !is_written(*other)) continue;
            const Region &written = is_written(*one) ? *one : *other, &rest = is_written(*one) ? *other : *one;
            if (!is_in_place(rest, written) && Meeting(written, rest, --tries_left).is_certain())
                reject_overlap(written, rest);
        }
    }
}

/// `regions` is a list with push_back.
template <class Regions>
void check_launch(Regions regions, const ProblemData& problem, const Arguments& arguments,
                  std::size_t workspace_bytes) {
    for (const TensorExtent& tensor : problem.tensors) {
        if (!is_used(problem, tensor)) continue;
        const auto first = reinterpret_cast<std::uintptr_t>(pointer_to(problem, tensor, arguments));
        const Use use = tensor.is_output()                       ? Use::written
                        : tensor.access == Access::read_in_place ? Use::added
                                                                 : Use::read;
        regions.push_back({first, first + tensor.bytes, &tensor, use, problem.groups.empty() ? -1 : tensor.group});
    }
    const auto workspace = reinterpret_cast<std::uintptr_t>(arguments.workspace.data);
    if (workspace_bytes > 0) regions.push_back({workspace, workspace + workspace_bytes, nullptr, Use::written, -1});
    check_regions({regions.begin(), regions.end()});
}

}  // namespace

void require_no_overlap(const ProblemData& problem, const Arguments& arguments, std::size_t workspace_bytes) {
    constexpr std::size_t few = 12;
    if (problem.tensors.size() < few)
        return check_launch(SmallList<Region, few>{}, problem, arguments, workspace_bytes);
    check_launch(std::vector<Region>{}, problem, arguments, workspace_bytes);
}

}  // namespace ck::detail
