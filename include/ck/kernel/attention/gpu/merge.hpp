// The second pass of attention whose keys were split. The order in which it adds depends only on the lengths.
#pragma once

#include "ck/kernel/attention/gpu/scores.hpp"

namespace ck::detail::attention {

template <DataType Type>
struct MergeKernel : gpu::PlainKernel {
    using Params = attention::Params;
    static constexpr int threads = 128;

    /// The neighbouring lanes that share four columns, so that none waits for many loads in turn.
    static CK_HOST_DEVICE int lanes_of(const Params& params) {
        const int splits = params.grid.splits.divisor();
        return splits > 16 ? 8 : splits > 8 ? 4 : splits > 4 ? 2 : 1;
    }
    static CK_HOST_DEVICE std::int64_t items_of(const Params& params) {
        return std::int64_t{params.batch} * params.heads * params.q_len * (params.value_dim / Merged::columns) *
               lanes_of(params);
    }

    static CK_DEVICE void run(const Params& params, std::byte*) {
        gpu::release_next_kernel();
        gpu::wait_for_previous_kernel();
        const int lanes = lanes_of(params), per_row = params.value_dim / Merged::columns * lanes;
        const std::int64_t items = items_of(params), step = std::int64_t{gpu::block_count()} * threads;
        for (std::int64_t first = std::int64_t{gpu::block_index()} * threads; first < items; first += step) {
            // All lanes take part in an exchange, so those past the end repeat the last item.
            const std::int64_t wanted = first + gpu::thread_index(), item = smaller(wanted, items - 1);
            const MergedRow row(params, static_cast<int>(item / per_row));
            const int place = static_cast<int>(item % per_row), column = place / lanes * Merged::columns;
            Merged total;
            if (row.exists()) total = Merged::of_splits(params, row.work, row.query, column, place % lanes, lanes);
            for (int distance = 1; distance < lanes; distance *= 2) {
                Merged other{{of_lane(total.running.maximum, distance), of_lane(total.running.weight, distance)}};
                for (int i = 0; i < Merged::columns; ++i) other.sums[i] = of_lane(total.sums[i], distance);
                total.add(other, params.exponent_scale());
            }
            if (wanted < items && place % lanes == 0 && row.exists())
                total.write<Type>(params, row.work.queries, row.query, column);
        }
    }
};

}  // namespace ck::detail::attention
