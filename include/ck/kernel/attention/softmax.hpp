// A softmax whose keys come a block at a time, and the merging of those that were taken apart.
#pragma once

#include "ck/kernel/attention/params.hpp"

namespace ck::detail::attention {

inline constexpr float minus_infinity = -__builtin_huge_valf();

/// The largest score that a query has met, and the sum of its weights. The weight of that score is 1.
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

    /// Turns scores into weights. score(i) is a reference to each.
    template <int Count, class Score>
    CK_DEVICE void weigh(Score score, float exponent_scale) {
        float offset = reference() * exponent_scale;
        // One fused operation serves a score, unless the offset is so large that its rounding would show.
        if (!(fabsf(offset) < 0x1p10F)) [[unlikely]] {
            CK_UNROLL
            for (int i = 0; i < Count; ++i) score(i) -= maximum;
            offset = 0;
        }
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
    CK_HOST_DEVICE void write(const Params& params, const Work& work, Query query) const {
        if (!params.is_split()) return write_lse(params, work.queries, query);
        float* const after_sums = params.partial(work.sequence, query, work.split) + params.value_dim;
        after_sums[0] = maximum;
        after_sums[1] = weight;
    }
};

/// One query of the whole problem, in the order of the partial sums.
struct MergedRow {
    Query query;
    Work work;

    CK_HOST_DEVICE MergedRow(const Params& params, int number)
        : query{number / params.q_len % params.heads, number % params.q_len},
          work(params.work_of(number / params.q_len / params.heads, query.head, query.position / params.grid.positions,
                              0)) {}

    CK_HOST_DEVICE bool exists() const { return query.position < work.queries.count; }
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
    static CK_DEVICE Merged of_splits(const Params& params, const Work& work, Query query, int column, int first,
                                      int step) {
        Merged total;
        CK_UNROLL_BY_4
        for (int split = first; split < work.splits; split += step) {
            const float *partial = params.partial(work.sequence, query, split), *sums = partial + column;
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
