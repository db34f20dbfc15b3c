// How a tile of pooling lies in shared memory.
#pragma once

#include <algorithm>
#include <array>

#include "ck/kernel/pool/staged/instance.hpp"
#include "ops/pool/view.hpp"
#include "ops/run_room.hpp"

namespace ck::detail::staged {

using pool::View;
using pool::Volume;

template <class T>
std::array<T, 4> listed(const Axes<T>& axes) {
    return {axes.channel, axes.column, axes.row, axes.image};
}

/// The boxes of one tensor.
struct Boxes {
    Axes<int> sides;
    std::array<std::int64_t, 4> shared_strides{};
    int run_axes = 1;
    std::int64_t run_bytes, runs = 1, slots, bytes;
    std::int64_t reach = 0;  // in the tensor, in bytes
    bool is_ragged;

    Boxes(const Volume& volume, const Axes<int>& box, int size, int pointer_alignment)
        : sides(box), run_bytes(std::int64_t{box.channel} * size) {
        const auto side = listed(box), length = listed(volume.lengths);
        const auto stride = listed(volume.strides);
        shared_strides[0] = size;
        // The last axis of a run may be cut anywhere, or between tiles if it is that of the channels.
        int alignment = common_alignment(common_alignment(pointer_alignment, volume.plane_stride * size),
                                         run_bytes | std::int64_t{length[0]} * size);
        while (run_axes < 4 && side[run_axes - 1] == length[run_axes - 1] &&
               (length[run_axes] == 1 || stride[run_axes] * size == run_bytes)) {
            alignment = common_alignment(common_alignment(pointer_alignment, volume.plane_stride * size), run_bytes);
            shared_strides[run_axes] = run_bytes;
            run_bytes *= side[run_axes++];
        }
        for (int axis = run_axes; axis < 4; ++axis) alignment = common_alignment(alignment, stride[axis] * size);
        RunRoom room(run_bytes, alignment);
        for (int axis = run_axes; axis < 4; ++axis) {
            shared_strides[axis] = room.add_axis(side[axis], stride[axis] * size);
            runs *= side[axis];
        }
        for (int axis = 0; axis < 4; ++axis) reach += (side[axis] - 1) * stride[axis] * size;
        slots = room.slots();
        bytes = room.bytes();
        is_ragged = room.is_ragged();
    }
};

struct Layout {
    Boxes source, target;
    Extent colours;
    Axes<int> windows_of_a_colour;
    std::int64_t sum_bytes, gradient_bytes;

    Layout(const PoolGeometry& pool, const View& view, const Axes<int>& sides)
        : source(
              view.y,
              {sides.channel, sources_of(view, view.w, sides.column), sources_of(view, view.h, sides.row), sides.image},
              view.element_bytes, pool.tensor(Slot::a).alignment),
          target(view.x, sides, view.element_bytes, pool.tensor(Slot::out).alignment),
          colours{smaller(colours_of(view.h), source.sides.row), smaller(colours_of(view.w), source.sides.column)},
          windows_of_a_colour{sides.channel, ceil_div(source.sides.column, colours.n),
                              ceil_div(source.sides.row, colours.m), sides.image},
          sum_bytes(run_vector_bytes + target.bytes / view.element_bytes * 4),
          gradient_bytes(
              colours.size() > 1
                  ? round_up(colours.size() * colour_room() * larger(4, 2 * view.element_bytes), run_vector_bytes)
                  : 0) {}

    /// It is odd, so that neighbouring columns lie in different banks.
    std::int64_t colour_room() const { return count_of(windows_of_a_colour) | 1; }

    /// Where a tile has fewer lines than threads, several threads take turns down each.
    Axes<int> lines(int threads) const {
        Axes<int> sides = source.sides;
        sides.row = 1;
        sides.row = static_cast<int>(std::clamp<std::int64_t>(threads / count_of(sides), 1, source.sides.row));
        return sides;
    }

    /// No more windows than this reach over one input.
    static int colours_of(const AxisGeometry& axis) {
        return axis.is_adaptive ? ceil_div(axis.output, axis.input) + 1
                                : (axis.window - 1) * axis.dilation / axis.stride + 1;
    }

    static std::int64_t count_of(const Axes<int>& sides) {
        return std::int64_t{sides.channel} * sides.column * sides.row * sides.image;
    }
    std::int64_t bytes() const { return sum_bytes + gradient_bytes; }
};

}  // namespace ck::detail::staged
