// What the backward pass of a maximum in shared memory receives. The source is y, and the target x.
#pragma once

#include "ck/kernel/core/runs.hpp"
#include "ck/kernel/pool/axes.hpp"
#include "ck/kernel/pool/spec.hpp"

namespace ck::detail::staged {

struct Config {
    /// Blocks that must fit on one NVIDIA multiprocessor.
    int blocks;
    int threads = 256;
};

/// What every device has. A launch may ask for more or less.
inline constexpr int usual_shared_bytes = 48 << 10;

/// Windows that a thread loads at once.
inline constexpr int in_flight = 7;

using pool::Axes;

/// Numbers the places in a box with these sides, and any number of images.
struct Numbering {
    FastDivisor channels, columns, rows;

    Numbering() = default;
    explicit Numbering(const Axes<int>& sides) : channels(sides.channel), columns(sides.column), rows(sides.row) {}

    CK_HOST_DEVICE int count(int images) const {
        return channels.divisor() * columns.divisor() * rows.divisor() * images;
    }

    CK_DEVICE Axes<int> operator[](int number) const {
        const auto [pixel, channel] = channels.divide(number);
        const auto [line, column] = columns.divide(pixel);
        const auto [image, row] = rows.divide(line);
        return {channel, column, row, image};
    }
};

struct Box {
    Axes<int> first, lengths;
    int plane;

    CK_DEVICE bool holds(const Axes<int>& own) const {
        return own.channel < lengths.channel && own.column < lengths.column && own.row < lengths.row;
    }
};

/// A tensor, and how its boxes lie in shared memory. Strides are in bytes.
struct StagedTensor {
    std::byte* data;
    Axes<std::int64_t> strides;
    std::int64_t plane_stride;
    Axes<int> shared_strides;
    int run_axes;  // how many axes lie within a run
    Numbering runs;
    FastDivisor slots;
    bool is_ragged;

    CK_DEVICE std::int64_t offset_of(const Box& box) const {
        return pool::offset_of(strides, box.first) + box.plane * plane_stride;
    }
    CK_DEVICE std::byte* corner_of(const Box& box) const { return gpu::as_global(data + offset_of(box)); }

    /// Offsets within a box fit in these.
    CK_DEVICE Axes<std::uint32_t> short_strides() const {
        return {std::uint32_t(strides.channel), std::uint32_t(strides.column), std::uint32_t(strides.row),
                std::uint32_t(strides.image)};
    }

    /// Calls act(the box's Runs). A box that is one run takes far less arithmetic.
    template <class Element, int Threads, class Act>
    CK_DEVICE void with_runs_of(const Box& box, Act act) const {
        const Axes<int>& lengths = box.lengths;
        const int elements = lengths.channel * (run_axes > 1 ? lengths.column : 1) * (run_axes > 2 ? lengths.row : 1) *
                             (run_axes > 3 ? lengths.image : 1);
        const int count = runs.count(run_axes > 3 ? 1 : lengths.image), bytes = elements * int{sizeof(Element)};
        std::byte* const corner = corner_of(box);
        const auto locate = [&](int run) {
            const auto [line, column] = runs.columns.divide(run);
            const auto [image, row] = runs.rows.divide(line);
            const Axes<int> at{0, column, row, image};
            return RunPlace{pool::offset_of(short_strides(), at),
                            column < lengths.column && row < lengths.row ? pool::offset_of(shared_strides, at) : -1};
        };
        if (count == 1) return act(Runs<Element, Threads, OneRun>{corner, 1, bytes, slots, is_ragged, {}});
        act(Runs<Element, Threads, decltype(locate)>{corner, count, bytes, slots, is_ragged, locate});
    }
};

/// Where a window's gradient waits in shared memory.
struct Colouring {
    FastDivisor down, across;  // the colours along each axis
    int windows;               // the room for those of one colour
    Axes<int> strides;         // within that

    CK_DEVICE int count() const { return down.divisor() * across.divisor(); }

    CK_DEVICE int place_of_line(const Axes<int>& at) const {
        const auto [column, colour] = across.divide(at.column);
        return colour * windows + offset_of(strides, {at.channel, column, 0, at.image});
    }
    CK_DEVICE int place_of_row(int row) const {
        const auto [group, colour] = down.divide(row);
        return colour * (across.divisor() * windows) + group * strides.row;
    }
};

struct Params {
    BoundPool pool;
    StagedTensor source, target;
    Axes<int> target_lengths, target_sides, source_sides;
    /// A tile's number counts these, then planes and then images.
    Numbering tiles;
    FastDivisor planes;
    /// A thread takes one channel, column and image of the windows, and one of the first few rows to start from.
    Numbering lines;
    Colouring colouring;
    FastDivisor row_pitch, column_pitch;  // of x, in elements
    std::uint32_t window_row_step, sum_row_step, sum_column_step;
    bool tile_is_one_run;
    int gradients, shared_bytes;  // where they start, after the sums, and end

    CK_DEVICE Box target_box(int tile) const {
        const Axes<int> at = tiles[tile], &sides = target_sides, &all = target_lengths;
        const auto [image, plane] = planes.divide(at.image);
        const Axes<int> first{at.channel * sides.channel, at.column * sides.column, at.row * sides.row,
                              image * sides.image};
        return {first,
                {smaller(sides.channel, all.channel - first.channel), smaller(sides.column, all.column - first.column),
                 smaller(sides.row, all.row - first.row), smaller(sides.image, all.image - first.image)},
                plane};
    }

    /// The windows that meet the targets, in the first plane. There may be none.
    CK_DEVICE Box source_box(const Box& targets) const {
        const auto along = [](const AxisWalk& axis, int first, int count, int side) {
            if (side == axis.output) return Range{0, side};
            const Range windows = axis.sources_within<false>({first, first + count});
            return Range{windows.first, larger(windows.end, windows.first)};
        };
        const Range columns = along(pool.walk.w, targets.first.column, targets.lengths.column, source_sides.column),
                    rows = along(pool.walk.h, targets.first.row, targets.lengths.row, source_sides.row);
        return {{targets.first.channel, columns.first, rows.first, targets.first.image},
                {targets.lengths.channel, columns.size(), rows.size(), targets.lengths.image},
                0};
    }
};

}  // namespace ck::detail::staged
