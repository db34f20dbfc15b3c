// Chooses the tile of a permute: a box of as many axes as it takes to have long contiguous runs in both tensors.
//
// A matrix transpose, a tile packed from short axes and a matrix-core swizzle differ only in this box.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "ops/permute/requests.hpp"

namespace ck::detail {

using AxisOrder = SmallList<int, max_permute_rank>;

/// The input or the output, as a tile meets it.
class PermuteSide {
public:
    using Stride = decltype(&PermuteAxis::in_stride);

    PermuteSide(const PermuteGeometry& permute, Stride member) : axes_(permute.axes), stride_(member) {
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) order_.push_back(static_cast<int>(axis));
        // A stride of 0 wraps round to come last.
        std::ranges::sort(order_, {},
                          [&](int axis) { return std::pair(static_cast<std::uint64_t>(stride(axis)) - 1, axis); });
    }

    /// The fastest first.
    const AxisOrder& order() const { return order_; }
    std::int64_t stride(int axis) const { return axes_[axis].*stride_; }

    struct Run {
        int elements;
        std::size_t axes;  // how many of order() it takes in
    };

    /// The box's contiguous pieces.
    Run run(const Box& box) const {
        Run run{1, 0};
        while (run.axes < order_.size() && stride(order_[run.axes]) == run.elements) {
            const int axis = order_[run.axes++];
            run.elements *= box[axis];
            if (box[axis] < axes_[axis].length) break;
        }
        return run;
    }

    /// True if every run of every tile starts and ends at a multiple of `width` elements.
    bool has_vectors(const Box& box, int width) const {
        const auto [elements, run_axes] = run(box);
        const auto is_outside = [&](int axis) { return axes_[axis].length == 1 || (stride(axis) & (width - 1)) == 0; };
        // The last tile of an axis ends where the axis does.
        const bool ends_well =
            run_axes == 0 || axes_[order_[run_axes - 1]].length * stride(order_[run_axes - 1]) % width == 0;
        return elements % width == 0 && ends_well && std::all_of(order_.begin() + run_axes, order_.end(), is_outside);
    }

    /// From the box's first element to its last.
    std::int64_t reach(const Box& box) const {
        std::int64_t elements = 0;
        for (const int axis : order_) elements += (box[axis] - 1) * stride(axis);
        return elements;
    }

private:
    const PermuteAxes& axes_;
    Stride stride_;
    AxisOrder order_;
};

inline PermuteSide input_side(const PermuteGeometry& permute) { return {permute, &PermuteAxis::in_stride}; }
inline PermuteSide output_side(const PermuteGeometry& permute) { return {permute, &PermuteAxis::out_stride}; }

inline int volume_of(const Box& box) { return std::accumulate(box.begin(), box.end(), 1, std::multiplies{}); }

inline double tiles_of(const PermuteGeometry& permute, const Box& box) {
    double tiles = 1;
    for (std::size_t axis = 0; axis < permute.axes.size(); ++axis)
        tiles *= double(ceil_div(permute.axes[axis].length, box[axis]));
    return tiles;
}

struct BoxRules {
    int capacity;  // elements
    int in_width, out_width;
    /// Starting a run costs as much as moving this many bytes.
    double run_cost;
    /// The search does not start from shorter runs than this, which makes it quicker.
    int shortest_run = 1;
};

struct BoxChoice {
    Box box;
    double cost;  // as a multiple of a plain copy
};

class BoxSearch {
public:
    BoxSearch(const PermuteGeometry& permute, const BoxRules& rules)
        : permute_(permute), rules_(rules), in_(input_side(permute)), out_(output_side(permute)) {}

    /// Nothing if no box has the vectors and fits. The search ends early at a cost under `good_enough`.
    std::optional<BoxChoice> best(double good_enough = 0, const std::function<bool(const Box&)>& fits = {}) const {
        std::optional<BoxChoice> found;
        Box tried{};
        for (const int quantum : {sector_bytes / element_bytes_, 1}) {
            for (int input_run = larger(rules_.in_width, rules_.shortest_run);
                 input_run <= rules_.capacity / rules_.shortest_run; input_run *= 2) {
                Box box;
                box.fill(1);
                grow(box, in_, input_run, quantum);
                grow(box, out_, rules_.capacity, quantum);
                grow(box, in_, rules_.capacity, quantum);
                if (std::exchange(tried, box) == box) continue;
                if (!in_.has_vectors(box, rules_.in_width) || !out_.has_vectors(box, rules_.out_width)) continue;
                const double cost = cost_of(box);
                if ((!found || cost < found->cost) && (!fits || fits(box))) found = {box, cost};
                if (found && found->cost < good_enough) return found;
            }
        }
        return found;
    }

private:
    static constexpr int sector_bytes = 64;

    /// Lengthens the run of one side up to `limit`. A cut axis is cut evenly, and at multiples of `quantum` elements.
    void grow(Box& box, const PermuteSide& side, int limit, int quantum) const {
        int run = 1;
        for (const int axis : side.order()) {
            const std::int64_t length = permute_.axes[axis].length;
            const std::int64_t room = smaller(rules_.capacity / (volume_of(box) / box[axis]), ceil_div(limit, run));
            const auto step_for = [&](const PermuteSide& one, int width) {
                // Widths are powers of two.
                return std::int64_t{width} >> std::countr_zero(static_cast<std::uint64_t>(one.stride(axis) | width));
            };
            const std::int64_t step =
                std::max({step_for(in_, rules_.in_width), step_for(out_, rules_.out_width), step_for(side, quantum)});
            if (length <= room) {
                box[axis] = static_cast<int>(length);
            } else if (step <= room) {
                const std::int64_t pieces = ceil_div(length, room / step * step);
                box[axis] = larger(box[axis], static_cast<int>(round_up(ceil_div(length, pieces), step)));
            }
            if (box[axis] < length) return;
            run *= box[axis];
        }
    }

    double cost_of(const Box& box) const {
        const auto overhead = [&](const PermuteSide& side) {
            const bool is_aligned = side.has_vectors(box, sector_bytes / element_bytes_);
            return rules_.run_cost * (is_aligned ? 1 : 2) / (side.run(box).elements * element_bytes_);
        };
        const double tiles = tiles_of(permute_, box);
        // Tiles that overlap find part of their data in the cache, and an unfilled tile leaves threads idle.
        const double overlap = tiles * volume_of(box) / permute_.count - 1;
        const double idle = tiles * smaller<double>(rules_.capacity, permute_.count) / permute_.count - 1;
        // Writing part of a sector costs more than reading one.
        return 1 + overhead(in_) + 1.5 * overhead(out_) + 0.3 * overlap + 0.15 * idle;
    }

    const PermuteGeometry& permute_;
    BoxRules rules_;
    PermuteSide in_, out_;
    int element_bytes_ = size_of(permute_.signature.a[0].type);
};

}  // namespace ck::detail
