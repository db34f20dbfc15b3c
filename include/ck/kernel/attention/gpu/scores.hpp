// What happens to the scores that a GPU thread holds of one query, between the two products.
#pragma once

#include "ck/kernel/arch/gpu.hpp"
#include "ck/kernel/attention/softmax.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail::attention {

/// That of the lane whose number differs from this one's by the bit `distance`.
CK_DEVICE float of_lane(float value, int distance) {
    return bit_cast<float>(gpu::exchange_lanes(bit_cast<std::uint32_t>(value), distance));
}

/// A thread holds runs of `Run` neighbouring keys of a block. The `Parts` lanes that share a query hold neighbouring
/// runs, and their numbers are `LaneStep` apart.
template <DataType Type, int Keys, int Run, int Parts, int LaneStep>
struct HeldScores {
    using Element = element_t<Type>;
    static constexpr int count = Keys / Parts;

    static CK_DEVICE constexpr int offset_of(int score) { return score / Run * Run * Parts + score % Run; }

    template <class Combine>
    static CK_DEVICE float across_parts(float value, Combine combine) {
        CK_UNROLL
        for (int distance = LaneStep; distance < LaneStep * Parts; distance *= 2)
            value = combine(value, of_lane(value, distance));
        return value;
    }

    /// Until then each part has added up only its own weights.
    static CK_DEVICE Running total_of(Running own) {
        return {own.maximum, across_parts(own.weight, [](float left, float right) { return left + right; })};
    }

    template <class Score>
    static CK_DEVICE void scale_and_add_bias(const Params& params, const Work& work, int row, int first, Score score) {
        CK_UNROLL
        for (int i = 0; i < count; ++i) score(i) *= params.scale;
        const Query query = params.query_at(work, row);
        if (params.bias.data == nullptr || query.position >= work.positions.end) return;
        const Element* const bias = params.bias.row<const Element>(work.sequence, query.head, query.position);
        const int left = work.keys.count - first;
        if (params.bias.has_vectors && offset_of(count - 1) < left) {
            CK_UNROLL
            for (int i = 0; i < count; i += Run) {
                const auto run = Pack<Element, Run>::load(bias + first + offset_of(i));
                CK_UNROLL
                for (int j = 0; j < Run; ++j) score(i + j) += widen(run[j]);
            }
            return;
        }
        const Element* next = bias + first * params.bias.column_stride;
        CK_UNROLL
        for (int i = 0; i < count; ++i) {
            if (offset_of(i) < left) score(i) += widen(*next);
            next += (offset_of(i + 1) - offset_of(i)) * params.bias.column_stride;
        }
    }

    /// `row` is the query's place in the tile, and `part` this lane's among those that share it.
    template <class Score>
    static CK_DEVICE void bias_and_mask(const Params& params, const Work& work, int row, int part, int block,
                                        Score score) {
        const int first = block * Keys + part * Run;
        if (params.scales_early) scale_and_add_bias(params, work, row, first, score);
        if (block * Keys >= work.unmasked.first && (block + 1) * Keys <= work.unmasked.end) return;
        const Span seen = params.seen_by(work, params.query_at(work, row).position);
        // NVIDIA turns seven bits into predicates in one instruction, unless they come from a bitwise operation.
        const std::uint64_t is_seen = bit_at(larger(seen.end, seen.first) - first) - bit_at(seen.first - first);
        const std::uint32_t words[] = {static_cast<std::uint32_t>(is_seen), static_cast<std::uint32_t>(is_seen >> 32)};
        CK_UNROLL
        for (int i = 0; i < count; ++i) score(i) = (words[i / 32] & 1U << i % 32) != 0 ? score(i) : minus_infinity;
    }

    /// That of the first score with this offset or more.
    static CK_DEVICE std::uint64_t bit_at(int offset) {
        static_assert(count < 64);
        const unsigned within = smaller(larger(offset, 0), Keys);
        return std::uint64_t{1} << (within / (Run * Parts) * Run + smaller<unsigned>(within % (Run * Parts), Run));
    }

    template <class Score>
    static CK_DEVICE float own_largest(Score score) {
        float maxima[2] = {score(0), score(1)};
        CK_UNROLL
        for (int i = 2; i < count; ++i) maxima[i % 2] = fmaxf(maxima[i % 2], score(i));
        return fmaxf(maxima[0], maxima[1]);
    }

    static CK_DEVICE float largest_of(float own) {
        return across_parts(own, [](float left, float right) { return fmaxf(left, right); });
    }
};

}  // namespace ck::detail::attention
