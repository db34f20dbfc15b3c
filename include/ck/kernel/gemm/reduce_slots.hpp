// The second pass of split-K and stream-K: adds the slots of each shared tile in order, and applies the epilogue.
#pragma once

#include "ck/kernel/gemm/output.hpp"
#include "ck/kernel/schedule/tile_order.hpp"
#include "ck/kernel/schedule/work_split.hpp"

namespace ck::detail::gpu {

struct SharedTiles {
    const void* slots;  // each a row-major tile of sums
    Extent tile;
    TileOrder order;
    WorkSplit split;
};

/// How the blocks share out those tiles.
struct ReduceGrid : SharedTiles {
    int blocks_per_tile;
    int lanes;  // vectors that one block finishes. Its other threads share out the slots of those
    bool output_is_aligned;

    CK_DEVICE int own_tile() const { return split.whole_tiles() + block_index() / blocks_per_tile; }
};

/// `Target` is whatever overloads of write_output, bias_at and epilogue_of take.
template <class Target>
struct ReduceParams : ReduceGrid {
    Target output;
    std::int64_t m, n;
};

inline constexpr int reduce_threads = 128;
inline constexpr int reduce_width = 4;
/// There are few threads, so each needs many loads in flight.
inline constexpr int slots_at_once = 8;

template <class Output, class Target = OutputRef>
struct ReduceKernel : PlainKernel {
    using Params = ReduceParams<Target>;
    using Sum = typename Output::Sum;
    using Sums = Pack<Sum, reduce_width>;
    using Totals = Pack<total_t<Sum>, reduce_width>;
    static constexpr int threads = reduce_threads;
    static constexpr int shared_bytes = threads * sizeof(Totals);

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        release_next_kernel();
        finish_tile(params, params.order[params.own_tile()], params.output, params.m, params.n, shared);
    }

    static CK_DEVICE void finish_tile(const ReduceGrid& params, TileIndex index, const Target& output, std::int64_t m,
                                      std::int64_t n, std::byte* shared) {
        const int lanes = params.lanes, teams = threads / lanes, team = thread_index() / lanes;
        const int in_tile = (block_index() % params.blocks_per_tile * lanes + thread_index() % lanes) * reduce_width;
        MatrixIndex at{index.entry, std::int64_t{index.row} * params.tile.m + in_tile / params.tile.n,
                       std::int64_t{index.column} * params.tile.n + in_tile % params.tile.n};
        const bool is_inside = in_tile < params.tile.size() && at.row < m && at.column < n;
        const SlotRange all = params.split.slots_of(params.own_tile());
        const int share = ceil_div(all.count, teams);
        const SlotRange own{all.first + team * share, is_inside ? smaller(share, all.count - team * share) : 0};
        const void* const own_bias = is_inside && params.output_is_aligned ? bias_at<Output>(output, at) : nullptr;
        wait_for_previous_kernel();

        const Bias<Output, reduce_width> bias(own_bias);
        Totals totals = add_slots(static_cast<const Sum*>(params.slots) + in_tile, own, params.tile.size());
        auto* const parts = reinterpret_cast<Totals*>(shared) + thread_index();
        if (team > 0) *parts = totals;
        if (teams > 1) block_barrier();
        if (team > 0 || !is_inside) return;
        for (int other = 1; other < teams; ++other) add(totals, parts[other * lanes]);
        const Sums sums = Sums::of([&](int i) { return to_sum<Sum>(totals[i]); });

        const FunctorBytes& epilogue = epilogue_of(output);
        if (params.output_is_aligned)
            return write_output<Output>(output, at, bias.added_to(sums, epilogue), typename Output::DIndices{});
        Sums rest = sums;
        CK_NO_UNROLL
        for (int i = 0; i < reduce_width && at.column < n; ++i, ++at.column) {
            const auto one = Bias<Output, 1>(bias_at<Output>(output, at)).added_to({{rest[0]}}, epilogue);
            write_output<Output>(output, at, one, typename Output::DIndices{});
            rest = Sums::of([&](int j) { return rest[(j + 1) % reduce_width]; });
        }
    }

    template <class Part>
    static CK_DEVICE void add(Totals& total, const Part& part) {
        CK_UNROLL
        for (int i = 0; i < reduce_width; ++i) total.words[i] += part[i];
    }

    static CK_DEVICE Totals add_slots(const Sum* first, SlotRange slots, std::int64_t slot_size) {
        Totals total{};
        CK_NO_UNROLL
        for (int done = 0; done < slots.count; done += slots_at_once) {
            Sums parts[slots_at_once] = {};
            CK_UNROLL
            for (int i = 0; i < slots_at_once; ++i) {
                if (done + i < slots.count) parts[i] = Sums::load(first + (slots.first + done + i) * slot_size);
            }
            CK_UNROLL
            for (const Sums& part : parts) add(total, part);
        }
        return total;
    }
};

}  // namespace ck::detail::gpu
