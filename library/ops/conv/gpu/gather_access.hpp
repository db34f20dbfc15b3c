// How the gathering kernel would read and write the tensors of a convolution.
#pragma once

#include "ck/kernel/conv/counting.hpp"
#include "ck/kernel/conv/gather/params.hpp"
#include "ops/conv/staging.hpp"
#include "ops/conv/vector_width.hpp"

namespace ck::detail::gather {

/// The windows along one axis.
struct Edges {
    bool are_passed = false;  // by some window
    bool is_plain;            // the first window starts at the first pixel, and all are whole

    explicit Edges(const ConvAxis& axis) {
        for (int phase = 0; phase < axis.phases.divisor() && axis.sweep(phase).taps > 0; ++phase) {
            const Sweep sweep = axis.sweep(phase);
            const std::int64_t last = sweep.first_source + (axis.cells.divisor() - 1LL) * axis.source_step +
                                      (sweep.taps - 1LL) * axis.tap_step;
            are_passed |= sweep.first_source < 0 || last >= axis.source_length;
        }
        is_plain = !are_passed && axis.phases.divisor() == 1 && axis.sweep(0).first_source == 0;
    }
};

struct Route : Contiguity {
    bool is_along_row;
};

class Routes {
public:
    explicit Routes(const Conv& conv) : walk(conv), edges{Edges(walk.d), Edges(walk.h), Edges(walk.w)}, op_(conv.op) {}

    const ConvAxis& axis(int i) const { return i == 0 ? walk.d : i == 1 ? walk.h : walk.w; }

    Route of(const ConvTensor& tensor, Role role) const {
        const bool is_weight = op_ == Operator::conv_bwd_weight;
        // Ks are the columns here.
        const Sides sides = role == Role::a   ? sides_of_a(op_)
                            : role == Role::b ? sides_of_b(op_)
                            : is_weight       ? Sides{Counting::filter_targets, Counting::filter_taps}
                                              : Sides{Counting::target_cells, Counting::target_channels};
        const Digits rows = digits_of(tensor, sides.lines), columns = digits_of(tensor, sides.ks);
        const Contiguity along_row = contiguity_of(tensor, columns, rows, tensor.strides.group),
                         along_column = contiguity_of(tensor, rows, columns, tensor.strides.group);
        const bool is_along_row =
            role == Role::b && !is_weight ? op_ == Operator::conv_fwd : !along_column.beats(along_row);
        return {is_along_row ? along_row : along_column, is_along_row};
    }

    ConvWalk walk;
    Edges edges[3];

private:
    Digits digits_of(const ConvTensor& tensor, Counting what) const {
        const bool is_reversed = op_ == Operator::conv_bwd_data;
        const Digit channels{tensor.channels, tensor.strides.c}, images{tensor.images, tensor.strides.n};
        const auto along = [&](int i) {
            const ConvAxis& own = axis(i);
            const std::int64_t stride = tensor.strides.spatial[i], taps = own.sweep(0).taps,
                               cells = own.cells.divisor();
            const std::int64_t ragged = edges[i].is_plain ? 0 : stride;
            switch (what) {
                case Counting::source_cells: return Digit{cells, stride * own.source_step, ragged};
                case Counting::source_taps: return Digit{taps, stride * own.tap_step, ragged};
                case Counting::filter_taps: return Digit{taps, stride * own.filter_step, is_reversed ? stride : 0};
                default: return Digit{cells, stride * own.phases.divisor(), own.phases.divisor() > 1 ? stride : 0};
            }
        };
        switch (what) {
            case Counting::source_cells:
            case Counting::target_cells: return {along(2), along(1), along(0), images};
            case Counting::source_taps: return {channels, along(2), along(1), along(0)};
            case Counting::filter_taps: return {is_reversed ? images : channels, along(2), along(1), along(0)};
            case Counting::filter_targets: return {is_reversed ? channels : images};
            default: return {channels};
        }
    }

    Operator op_;
};

}  // namespace ck::detail::gather
