// What the sides of a convolution's operands count, for the kernels that gather them from the tensors as they lie.
#pragma once

#include "ck/kernel/conv/walk.hpp"

namespace ck::detail {

enum class Counting : std::uint8_t {
    source_cells,
    source_taps,
    filter_taps,
    filter_targets,
    target_cells,
    target_channels
};

/// The lines are the rows of A and the columns of B.
struct Sides {
    Counting lines, ks;
};

CK_HOST_DEVICE constexpr Sides sides_of_a(Operator op) {
    return op == Operator::conv_bwd_weight ? Sides{Counting::target_channels, Counting::target_cells}
                                           : Sides{Counting::source_cells, Counting::source_taps};
}

CK_HOST_DEVICE constexpr Sides sides_of_b(Operator op) {
    return op == Operator::conv_bwd_weight ? Sides{Counting::source_taps, Counting::source_cells}
                                           : Sides{Counting::filter_targets, Counting::filter_taps};
}

CK_HOST_DEVICE constexpr bool counts_cells(Counting what) {
    return what == Counting::source_cells || what == Counting::target_cells;
}

// An element of an operand is the sum of one part from its line and one from its value of K.

template <Counting What>
CK_HOST_DEVICE TensorIndex part_of(const ConvWalk& walk, const ConvEntry& entry, const ConvWalk::Cell& cell) {
    return {0, cell.image, What == Counting::source_cells ? walk.corner(entry, cell.at) : cell.at, 0};
}

template <Operator Op, Counting What>
CK_HOST_DEVICE TensorIndex part_of(const ConvWalk& walk, const ConvEntry& entry, const ConvWalk::Tap& tap) {
    return What == Counting::source_taps ? TensorIndex{0, 0, walk.reach(tap.at), tap.channel}
                                         : walk.weight(Op, entry, tap, 0);
}

template <Operator Op, Counting What>
CK_HOST_DEVICE TensorIndex counted(const ConvWalk& walk, const ConvEntry& entry, int number) {
    TensorIndex element{};
    if constexpr (counts_cells(What)) {
        element = part_of<What>(walk, entry, walk.cell(number));
    } else if constexpr (What == Counting::source_taps || What == Counting::filter_taps) {
        element = part_of<Op, What>(walk, entry, walk.tap(entry, number));
    } else if constexpr (What == Counting::filter_targets && Op == Operator::conv_fwd) {
        element.image = number;
    } else {
        element.channel = number;
    }
    return element;
}

}  // namespace ck::detail
