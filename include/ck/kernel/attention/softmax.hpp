// A softmax whose keys come a block at a time, and the merging of those that were taken apart.
#pragma once

#include "ck/kernel/attention/params.hpp"

namespace ck::detail::attention {

inline constexpr float minus_infinity = -__builtin_huge_valf();

/// The largest score that a query has met, or one a little below it, and the sum of its weights. That score weighs 1.
struct Running {
    float maximum = minus_infinity, weight = 0;

    /// Takes in a new maximum. Returns what the earlier sums must be multiplied by.
    CK_HOST_DEVICE float raise(float other, float exponent_scale) {
        const float old = maximum;
        maximum = fmaxf(maximum, other);
        const float factor = power_of_two((old - reference()) * exponent_scale);
        weight *= factor;
        return factor;
    }

    /// What is subtracted from a score. While all are masked, that must not be their maximum.
    CK_HOST_DEVICE float reference() const { return maximum == minus_infinity ? 0.0F : maximum; }

    /// Above it, the rounding of a scaled reference would show in the weights.
    static constexpr float largest_offset = 0x1p10F;

    /// The scaled reference, so that one fused operation serves a score. One that is too large is taken from the scores
    /// instead. score(i) is a reference to each.
    template <int Count, class Score>
    CK_DEVICE float offset_for(Score score, float exponent_scale) const {
        const float offset = reference() * exponent_scale;
        if (fabsf(offset) < largest_offset) [[likely]]
            return offset;
        CK_UNROLL
        for (int i = 0; i < Count; ++i) score(i) -= maximum;
        return 0;
    }

    /// Turns scores into weights.
    template <int Count, class Score>
    CK_DEVICE void weigh(Score score, float exponent_scale, float offset) {
        float sums[2] = {weight, 0};
        CK_UNROLL
        for (int i = 0; i < Count; ++i) {
            score(i) = power_of_two(fmaf(score(i), exponent_scale, -offset));
            sums[i % 2] += score(i);
        }
        weight = sums[0] + sums[1];
    }

    CK_HOST_DEVICE void write_lse(const Params& params, Rows queries, Query query) const {
        if (params.lse.data != nullptr)
            *params.row_of<float>(params.lse, queries, query) = reference() * params.late_scale + logf(weight);
    }

    /// Leaves what a query has besides its sums, for the caller or for the merge.
    CK_HOST_DEVICE void write(const Params& params, const Work& work, int row) const {
        if (!work.is_split()) return write_lse(params, work.queries, params.query_at(work, row));
        float* const after_sums = params.partial(work.slot, row) + params.value_dim;
        after_sums[0] = maximum;
        after_sums[1] = weight;
    }
};

/// A row of one of the tiles that a launch may split.
struct MergedRow {
    int row;
    Work work;  // the first of them
    Query query;

    CK_HOST_DEVICE MergedRow(const Params& params, int split_tile, int own_row)
        : row(own_row),
          work(params.work_at(params.grid.whole_tiles + split_tile * params.grid.splits.divisor())),
          query(params.query_at(work, row)) {}

    CK_HOST_DEVICE bool exists() const { return work.is_split() && query.position < work.positions.end; }
};

/// Four columns of one query's result, from some of its splits.
struct Merged {
    static constexpr int columns = 4;
    Running running;
    float sums[columns]{};

    CK_HOST_DEVICE void add(const Merged& other, float exponent_scale) {
        const float own = running.raise(other.running.maximum, exponent_scale);
        const float factor = power_of_two((other.running.maximum - running.reference()) * exponent_scale);
        running.weight += other.running.weight * factor;
        for (int i = 0; i < columns; ++i) sums[i] = sums[i] * own + other.sums[i] * factor;
    }

    /// Every `step`-th split of the query, from `first` on.
    static CK_DEVICE Merged of_splits(const Params& params, const MergedRow& row, int column, int first, int step) {
        Merged total;
        CK_UNROLL_BY_4
        for (int split = first; split < row.work.splits; split += step) {
            const float *partial = params.partial(row.work.slot + split, row.row), *sums = partial + column;
            total.add(
                {{partial[params.value_dim], partial[params.value_dim + 1]}, {sums[0], sums[1], sums[2], sums[3]}},
                params.exponent_scale());
        }
        return total;
    }

    template <DataType Type>
    CK_HOST_DEVICE void write(const Params& params, Rows queries, Query query, int column) const {
        auto* const row = params.row_of<element_t<Type>>(params.out, queries, query);
        for (int i = 0; i < columns; ++i)
            row[(column + i) * params.out.column_stride] =
                narrow<Type>(running.weight == 0 ? 0.0F : sums[i] / running.weight);
        if (column == 0) running.write_lse(params, queries, query);
    }
};

}  // namespace ck::detail::attention
