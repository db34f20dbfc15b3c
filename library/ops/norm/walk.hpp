// Which axes a kernel folds, and where the gradients of the parameters come from.
#pragma once

#include "ops/norm/geometry.hpp"

namespace ck::detail::norm {

enum class GradientSource : std::uint8_t {
    none,
    rows,     // each has its own parameters, as in a batch norm
    workers,  // each element of a row has its own, and all rows the same, as in a layer norm
    cells,    // in any other case
};

/// Its axes count elements.
struct Walk {
    Axes kept, folded;
    /// Which of the kept axes are reduced later.
    bool is_left_over[Axes::capacity] = {};
    bool has_left_over = false;
    Weighing weighing = Weighing::none;
    GradientSource gradients = GradientSource::none;
    /// So many cells, which are those of the first few kept axes, follow one another evenly in each tensor.
    std::int64_t run_length = 1;
    int run_rank = 0;
    /// The elements of an image beyond the lines of `spread`.
    std::int64_t tail = 0;

    /// Across, reduced axes that run faster than all kept ones are left over if there are others to fold. So a group
    /// norm has whole pixels side by side, and a batch norm of NCHW whole images.
    Walk(const RowGeometry& geometry, bool is_across) {
        const Context& context = geometry.context;
        const std::vector<RowAxis>& axes = geometry.axes;
        const auto has = [&](bool is_reduced, bool has_parameters) {
            return std::ranges::any_of(axes, [&](const RowAxis& axis) {
                return axis.is_reduced == is_reduced && varies(axis.step) == has_parameters;
            });
        };
        if (context.weight_gradient.exists || context.bias_gradient.exists) {
            gradients = !has(true, true) && !has(false, false)                      ? GradientSource::rows
                        : has(true, true) && !has(true, false) && !has(false, true) ? GradientSource::workers
                                                                                    : GradientSource::cells;
        }
        const auto first_kept = std::ranges::find(axes, false, &RowAxis::is_reduced);
        const bool leaves_fastest =
            is_across && gradients != GradientSource::workers &&
            std::any_of(first_kept, axes.end(), [](const RowAxis& axis) { return axis.is_reduced; });
        for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
            const bool is_left = axis->is_reduced && ((leaves_fastest && axis < first_kept) ||
                                                      (gradients == GradientSource::cells && varies(axis->step)));
            if (is_left) is_left_over[kept.rank] = has_left_over = true;
            (axis->is_reduced && !is_left ? folded : kept).push(axis->length, axis->step);
        }
        if (context.weight.exists || context.bias.exists) {
            weighing = varies_along(folded) ? Weighing::by_element
                       : has(true, true)    ? Weighing::by_cell
                                            : Weighing::by_row;
        }
        find_run();
    }

    /// Takes `width` dense pixels at a time as one line of cells, which is a whole number of vectors however many
    /// channels there are. What is folded is then the lines that stay whole wherever the first vector starts.
    void spread(int width) {
        const Axis pixels = folded.items[0];
        const Axes before = std::exchange(kept, Axes{});
        for (int i = 0; i < run_rank; ++i) kept.push(before.items[i].length, before.items[i].step);
        kept.push(width, pixels.step);
        for (int i = run_rank; i < before.rank; ++i) kept.push(before.items[i].length, before.items[i].step);
        std::shift_right(is_left_over + run_rank, std::end(is_left_over), 1);
        is_left_over[run_rank++] = has_left_over = true;

        const std::int64_t elements = pixels.length * run_length;
        run_length *= width;
        Offsets step;
        step.advance(pixels.step, width);
        folded = Axes{};
        folded.push((elements - width) / run_length, step);
        tail = elements - folded.count() * run_length;
    }

    static bool varies(const Offsets& step) { return step.of[in_parameters] != 0; }
    static bool varies_along(const Axes& axes) {
        return std::ranges::any_of(axes, [](const Axis& axis) { return varies(axis.step); });
    }

private:
    void find_run() {
        const int tensors = weighing == Weighing::by_element ? in_parameters + 1 : in_out + 1;
        for (const Axis& axis : kept) {
            for (int i = 0; i < tensors; ++i) {
                if (axis.step.of[i] != kept.items[0].step.of[i] * run_length) return;
            }
            run_length *= axis.length;
            ++run_rank;
        }
    }
};

}  // namespace ck::detail::norm
