// How a tile of pooling lies in shared memory.
#pragma once

#include <array>

#include "ck/kernel/pool/staged/instance.hpp"
#include "ops/pool/requests.hpp"
#include "ops/run_room.hpp"

namespace ck::detail::staged {

/// Strides are in elements.
struct Volume {
    Axes<int> lengths;
    Axes<std::int64_t> strides;
    std::int64_t plane_stride;
    int planes;
};

/// A problem as these kernels see it.
struct View {
    bool is_forward, is_max, has_indices;
    int element_bytes;
    AxisGeometry h, w;
    Volume x, y;

    const Volume& source() const { return is_forward ? x : y; }
    const Volume& target() const { return is_forward ? y : x; }
    bool scatters() const { return is_max && !is_forward; }
};

/// Nothing unless x and y are both channels-last or both channels-first.
inline std::optional<View> view_of(const PoolGeometry& pool) {
    const bool is_last = pool.x.c == 1 && pool.y.c == 1;
    const std::int64_t images = is_last ? pool.n : pool.n * pool.channels;
    const auto volume = [&](const ImageStrides& strides, int AxisGeometry::* length) -> std::optional<Volume> {
        if (!is_last && pool.n > 1 && strides.n != std::int64_t{strides.c} * pool.channels) return std::nullopt;
        const Volume own{
            {is_last ? pool.channels : 1, pool.axes[2].*length, pool.axes[1].*length, static_cast<int>(images)},
            {1, strides.spatial[2], strides.spatial[1], is_last ? strides.n : strides.c},
            strides.spatial[0],
            pool.axes[0].*length};
        // An index must tell its row and column, and the order of indices must be that of the taps.
        std::int64_t span = own.lengths.channel;
        for (const auto& [count, stride] : {std::pair(own.lengths.column, own.strides.column),
                                            {own.lengths.row, own.strides.row},
                                            {own.planes, own.plane_stride}}) {
            if (count > 1 && stride < span) return std::nullopt;
            span += (count - 1) * stride;
        }
        return own.lengths.image > 1 && own.strides.image < span ? std::nullopt : std::optional(own);
    };
    if (images > 1 << 30) return std::nullopt;
    const std::optional<Volume> x = volume(pool.x, &AxisGeometry::input), y = volume(pool.y, &AxisGeometry::output);
    if (!x || !y) return std::nullopt;
    View view{.is_forward = pool.signature.op == Operator::pool_fwd,
              .is_max = pool.signature.a_functor != "average",
              .has_indices = !pool.signature.b.empty(),
              .element_bytes = size_of(pool.signature.out.type),
              .h = pool.axes[1],
              .w = pool.axes[2],
              .x = *x,
              .y = *y};
    // With one spatial axis the images serve as rows, since a thread takes several of those.
    if (view.h.input == 1 && view.h.output == 1 && view.h.window == 1 && x->planes == 1 && y->planes == 1 &&
        images < max_window_position) {
        view.h = {.input = x->lengths.image, .output = x->lengths.image};
        for (Volume* own : {&view.x, &view.y}) {
            own->lengths.row = std::exchange(own->lengths.image, 1);
            own->strides.row = std::exchange(own->strides.image, 0);
        }
    }
    return view;
}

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

/// The most sources along an axis that `count` neighbouring targets depend on.
inline int sources_of(const View& view, const AxisGeometry& axis, int count) {
    const std::int64_t reach = std::int64_t{axis.window - 1} * axis.dilation;
    const int targets = view.is_forward ? axis.output : axis.input,
              sources = view.is_forward ? axis.input : axis.output;
    if (count == targets) return sources;
    return static_cast<int>(smaller<std::int64_t>(
        view.is_forward ? std::int64_t{count - 1} * axis.stride + reach + 1 : (count - 1 + reach) / axis.stride + 1,
        sources));
}

struct Layout {
    Boxes source, target, indices;
    Extent colours{1, 1};
    Axes<int> first_items, second_items;
    /// The parts of shared memory, in this order. Unless it scatters, the source and then the target lie in the first.
    std::int64_t first_bytes, middle_bytes = 0, weight_bytes = 0;

    Layout(const PoolGeometry& pool, const View& view, const Axes<int>& sides)
        : source(
              view.source(),
              {sides.channel, sources_of(view, view.w, sides.column), sources_of(view, view.h, sides.row), sides.image},
              view.element_bytes, pool.tensor(Slot::a).alignment),
          target(view.target(), sides, view.element_bytes, pool.tensor(Slot::out).alignment),
          indices(view.has_indices && view.is_forward ? Boxes(view.y, sides, 4, pool.tensor(Slot::indices).alignment)
                                                      : source),
          first_items(source.sides),
          second_items(source.sides) {
        if (view.scatters()) {
            const auto colours_of = [](const AxisGeometry& axis, int windows) {
                return smaller((axis.window - 1) * axis.dilation / axis.stride + 1, windows);
            };
            colours = {colours_of(view.h, source.sides.row), colours_of(view.w, source.sides.column)};
            second_items.row = ceil_div(source.sides.row, colours.m);
            second_items.column = ceil_div(source.sides.column, colours.n);
            first_bytes = target.bytes / view.element_bytes * 4;
            if (colours.size() > 1) middle_bytes = count_of(first_items) * larger(4, 2 * view.element_bytes);
            return;
        }
        second_items.row = first_items.row = ceil_div(sides.row, down_targets);
        first_items.column = ceil_div(source.sides.column, down_lines);
        second_items.column = ceil_div(sides.column, across_targets);
        // A thread may read a column past the last.
        first_bytes = round_up(larger(source.bytes + source.shared_strides[1] * (down_lines - 1),
                                      target.bytes + (view.has_indices ? indices.bytes : 0)),
                               run_vector_bytes);
        middle_bytes = count_of(first_items) * down_lines * down_targets * (view.has_indices ? 8 : 4);
        weight_bytes = view.is_forward ? 4 : (std::int64_t{source.sides.row} + source.sides.column + down_lines) * 4;
    }

    static std::int64_t count_of(const Axes<int>& sides) {
        return std::int64_t{sides.channel} * sides.column * sides.row * sides.image;
    }
    std::int64_t bytes() const { return first_bytes + middle_bytes + weight_bytes; }
};

}  // namespace ck::detail::staged
