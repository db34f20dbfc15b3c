// A convolution as a batch of matrix products. For GPU and CPU kernels alike.
//
// Each cell of the target images meets the source images through a window of taps:
//
//   forward and backward data   target[cell, target channel] = source[cell, (tap, channel)] x filter
//   backward weight             filter[target channel, (tap, channel)] = target' x source[cell, (tap, channel)]
//
// Backward data with a stride s has s phases along that axis. A phase is every s-th pixel of x, with just the taps that
// meet those, so no zero is multiplied. An entry of the batch is one phase of one group.
#pragma once

#include <numeric>

#include "ck/instances/detail/conv_geometry.hpp"
#include "ck/kernel/core/window_walk.hpp"

namespace ck::detail {

/// One phase of one axis.
struct Sweep {
    int first_target;  // the position of cell 0
    int first_source;  // the position that its tap 0 reads
    int first_tap;     // the place of that tap in the filter
    int taps;
    FastDivisor by_taps;
};

class ConvAxis {
public:
    ConvAxis() = default;
    ConvAxis(const AxisGeometry& axis, bool is_reversed) {
        source_length = is_reversed ? axis.output : axis.input;
        target_length = is_reversed ? axis.input : axis.output;
        source_step = is_reversed ? 1 : axis.stride;
        phases = FastDivisor(is_reversed ? axis.stride : 1);
        cells = FastDivisor(ceil_div(target_length, phases.divisor()));
        const int common = std::gcd(phases.divisor(), axis.dilation);
        period_ = FastDivisor(phases.divisor() / common);
        tap_step = axis.dilation / common;
        filter_step = is_reversed ? -period_.divisor() : 1;
        dilation_ = axis.dilation;
        pad_ = axis.left_pad;
        last_tap_ = axis.window - 1;
        const int most_taps = ceil_div(axis.window, period_.divisor());
        by_fewer_taps_ = FastDivisor(larger(most_taps - 1, 1));
        first_ = {0, -pad_, 0, most_taps, FastDivisor(most_taps)};
        if (is_reversed) first_ = reversed_sweep(0);
    }

    /// No phase has more taps than the one before.
    CK_HOST_DEVICE Sweep sweep(int phase) const {
        Sweep own = phase == 0 ? first_ : reversed_sweep(phase);
        own.by_taps = first_.by_taps.or_else(own.taps == first_.taps, by_fewer_taps_);
        return own;
    }

    int source_length = 1, target_length = 1;
    FastDivisor cells;    // of each phase. The last may lie past the target
    FastDivisor phases;   // which is also the distance between two cells in the target
    int source_step = 1;  // between two cells
    int tap_step = 1;     // between two taps, in the source
    int filter_step = 1;  // and in the filter

private:
    CK_HOST_DEVICE Sweep reversed_sweep(int phase) const {
        const int stride = phases.divisor();
        const auto [shift, lowest_tap] = period_.divide(phase);
        const auto [whole_pads, pad_rest] = phases.divide(pad_);
        const int first_target =
            phases.divide(lowest_tap * phases.divide(dilation_).remainder + shift + stride - pad_rest).remainder;
        if (shift > 0 || lowest_tap > last_tap_) return {first_target, 0, 0, 0, first_.by_taps};
        const int taps = period_.divide(last_tap_ - lowest_tap).quotient + 1;
        const int highest_tap = lowest_tap + (taps - 1) * period_.divisor();
        const int back = phases.divide(highest_tap * dilation_ + 2 * stride - first_target - pad_rest).quotient - 2;
        return {first_target, whole_pads - back, highest_tap, taps, first_.by_taps};
    }

    Sweep first_{};
    FastDivisor period_;  // between two taps of a phase in the filter
    FastDivisor by_fewer_taps_;
    int dilation_ = 1, pad_ = 0, last_tap_ = 0;
};

struct ConvEntry {
    int group;
    Sweep d, h, w;
    CK_HOST_DEVICE int taps() const { return d.taps * h.taps * w.taps; }
};

/// One element of a group of a ConvTensor.
struct TensorIndex {
    int group, image;
    Spatial at;
    int channel;
};

CK_HOST_DEVICE inline std::int64_t offset_of(const ImageStrides& strides, const TensorIndex& element) {
    return element.group * strides.group + element.image * strides.n + std::int64_t{element.at.d} * strides.spatial[0] +
           std::int64_t{element.at.h} * strides.spatial[1] + std::int64_t{element.at.w} * strides.spatial[2] +
           std::int64_t{element.channel} * strides.c;
}

struct TensorRef {
    const void* data = nullptr;
    ImageStrides strides{};

    TensorRef() = default;
    TensorRef(const ConvTensor& tensor) : data(tensor.data), strides(tensor.strides) {}

    template <class Element>
    CK_HOST_DEVICE Element* at(const TensorIndex& element) const {
        return static_cast<Element*>(const_cast<void*>(data)) + offset_of(strides, element);
    }
};

struct ConvWalk {
    struct Cell {
        int image;
        Spatial at;
    };
    struct Tap {
        Spatial at;
        int channel;
    };

    ConvAxis d, h, w;
    FastDivisor groups, channels;  // the source's channels in one group

    ConvWalk() = default;
    explicit ConvWalk(const Conv& conv)
        : d(conv.axes[0], conv.op == Operator::conv_bwd_data),
          h(conv.axes[1], conv.op == Operator::conv_bwd_data),
          w(conv.axes[2], conv.op == Operator::conv_bwd_data),
          groups(conv.groups),
          channels(conv.source().channels) {}

    int phases() const { return d.phases.divisor() * h.phases.divisor() * w.phases.divisor(); }
    int cells_per_image() const { return d.cells.divisor() * h.cells.divisor() * w.cells.divisor(); }

    /// Without `HasPhases`, all but the group is a constant of the launch, and takes no registers.
    template <bool HasPhases = true>
    CK_HOST_DEVICE ConvEntry entry(int number) const {
        if constexpr (!HasPhases) return {number, d.sweep(0), h.sweep(0), w.sweep(0)};
        const auto [phase, group] = groups.divide(number);
        const auto [rest, along] = w.phases.divide(phase);
        const auto [deep, down] = h.phases.divide(rest);
        return {group, d.sweep(deep), h.sweep(down), w.sweep(along)};
    }

    CK_HOST_DEVICE Cell cell(int number) const {
        const auto [row, along] = w.cells.divide(number);
        const auto [plane, down] = h.cells.divide(row);
        const auto [image, deep] = d.cells.divide(plane);
        return {image, {deep, down, along}};
    }

    static CK_HOST_DEVICE Spatial tap_at(const ConvEntry& entry, int number) {
        const auto [row, along] = entry.w.by_taps.divide(number);
        const auto [deep, down] = entry.h.by_taps.divide(row);
        return {deep, down, along};
    }

    /// `number` counts the channels of all taps.
    CK_HOST_DEVICE Tap tap(const ConvEntry& entry, int number) const {
        const auto [index, channel] = channels.divide(number);
        return {tap_at(entry, index), channel};
    }

    /// A tap reads the source at corner(cell) + reach(tap).
    CK_HOST_DEVICE Spatial corner(const ConvEntry& entry, Spatial cell) const {
        return {entry.d.first_source + cell.d * d.source_step, entry.h.first_source + cell.h * h.source_step,
                entry.w.first_source + cell.w * w.source_step};
    }
    CK_HOST_DEVICE Spatial reach(Spatial tap) const {
        return {tap.d * d.tap_step, tap.h * h.tap_step, tap.w * w.tap_step};
    }

    CK_HOST_DEVICE Spatial in_target(const ConvEntry& entry, Spatial cell) const {
        return {entry.d.first_target + cell.d * d.phases.divisor(), entry.h.first_target + cell.h * h.phases.divisor(),
                entry.w.first_target + cell.w * w.phases.divisor()};
    }
    CK_HOST_DEVICE Spatial in_filter(const ConvEntry& entry, Spatial tap) const {
        return {entry.d.first_tap + tap.d * d.filter_step, entry.h.first_tap + tap.h * h.filter_step,
                entry.w.first_tap + tap.w * w.filter_step};
    }

    CK_HOST_DEVICE bool source_holds(Spatial at) const {
        return unsigned(at.d) < unsigned(d.source_length) && unsigned(at.h) < unsigned(h.source_length) &&
               unsigned(at.w) < unsigned(w.source_length);
    }
    CK_HOST_DEVICE bool target_holds(Spatial at) const {
        return at.d < d.target_length && at.h < h.target_length && at.w < w.target_length;
    }

    /// The element of the filter that joins a tap to a channel of the target.
    CK_HOST_DEVICE TensorIndex weight(Operator op, const ConvEntry& entry, const Tap& tap, int target_channel) const {
        const Spatial at = in_filter(entry, tap.at);
        return op == Operator::conv_bwd_data ? TensorIndex{entry.group, tap.channel, at, target_channel}
                                             : TensorIndex{entry.group, target_channel, at, tap.channel};
    }

    /// The element of the result that an element of the product is. Backward for data, the target may not hold it.
    CK_HOST_DEVICE TensorIndex result(Operator op, const ConvEntry& entry, int row, int column) const {
        if (op == Operator::conv_bwd_weight) return weight(op, entry, tap(entry, column), row);
        const Cell own = cell(row);
        return {entry.group, own.image, op == Operator::conv_fwd ? own.at : in_target(entry, own.at), column};
    }
};

}  // namespace ck::detail
