// The kernels that take tokens to their experts and back, on every GPU.
#pragma once

#include "ck/instances/linear.hpp"
#include "ck/kernel/linear/gpu/runs.hpp"
#include "ck/kernel/linear/steps.hpp"

namespace ck::detail::linear {

/// One block. The order of an expert's rows varies from launch to launch, which changes no result.
struct RoutingKernel : gpu::PlainKernel {
    using Params = Routing;
    static constexpr int threads = max_experts;
    struct Shared {
        int counts[threads], scans[2][threads];
    };
    static constexpr int shared_bytes = sizeof(Shared);

    /// Joins the values of this thread and all before it.
    template <class Join>
    static CK_DEVICE int scan(int value, int count, Shared& shared, Join join) {
        const int own = gpu::thread_index();
        for (int distance = 1, turn = 0; distance < count; distance *= 2, turn ^= 1) {
            shared.scans[turn][own] = value;
            gpu::block_barrier();
            if (own >= distance) value = join(value, shared.scans[turn][own - distance]);
        }
        gpu::block_barrier();
        return value;
    }

    /// Calls act(choice, expert), with -1 for an id that names none. Loads come in batches, since each is slow.
    template <class Act>
    static CK_DEVICE void for_each_choice(const Routing& routing, Act act) {
        constexpr int batch = 8;
        for (int first = gpu::thread_index(); first < routing.rows; first += batch * threads) {
            int ids[batch];
            CK_UNROLL
            for (int i = 0; i < batch; ++i) ids[i] = routing.ids[smaller(first + i * threads, routing.rows - 1)];
            CK_UNROLL
            for (int i = 0; i < batch; ++i) {
                if (first + i * threads < routing.rows)
                    act(first + i * threads, ids[i] < routing.experts ? larger(ids[i], -1) : -1);
            }
        }
    }

    static CK_DEVICE void run(const Routing& routing, std::byte* memory) {
        auto& shared = *reinterpret_cast<Shared*>(memory);
        const int expert = gpu::thread_index();
        const auto sum = [](int left, int right) { return left + right; };
        gpu::release_next_kernel();
        shared.counts[expert] = 0;
        gpu::block_barrier();
        gpu::wait_for_previous_kernel();
        int end = 0, count = 0;
        if (routing.ends != nullptr) {
            end = expert < routing.experts ? smaller(larger(routing.ends[expert], 0), routing.rows) : 0;
            end = shared.counts[expert] =
                scan(end, routing.experts, shared, [](int left, int right) { return larger(left, right); });
            gpu::block_barrier();
            if (expert < routing.experts) count = end - (expert == 0 ? 0 : shared.counts[expert - 1]);
        } else {
            for_each_choice(routing, [&](int, int id) {
                if (id >= 0) gpu::atomic_increment(&shared.counts[id]);
            });
            gpu::block_barrier();
            count = shared.counts[expert];
            end = scan(count, routing.experts, shared, sum);
            shared.counts[expert] = end - count;
            gpu::block_barrier();
            for_each_choice(routing, [&](int choice, int id) {
                routing.places[choice] = id < 0 ? -1 : gpu::atomic_increment(&shared.counts[id]);
            });
        }
        const int side = routing.tile_side, tiles = ceil_div(count, side),
                  last = scan(tiles, routing.experts, shared, sum);
        if (expert == routing.experts - 1) routing.tiles->count = last;
        for (int i = 0; i < tiles; ++i)
            (*routing.tiles)[last - tiles + i] = {expert, end - count + i * side, smaller(side, count - i * side)};
    }
};

template <class Element>
struct RowCopyKernel : ItemKernel {
    using Params = RowCopy;

    static CK_HOST_DEVICE std::int64_t items_of(const RowCopy& copy) {
        return std::int64_t{copy.rows} * ceil_div(copy.length, run_length);
    }

    static CK_DEVICE void run(const RowCopy& copy, std::byte*) {
        const int runs = ceil_div(copy.length, run_length);
        for_each_item(items_of(copy), [&](std::int64_t item) {
            const std::int64_t row = item / runs;
            const int first = static_cast<int>(item - row * runs) * run_length;
            const Element* const from = copy.from.row<Element>(row);
            const Run<Element> values = copy.order == nullptr
                                            ? load_run(from, first, copy.length, copy.from.is_aligned)
                                            : Run<Element>::of([&](int i) { return from[copy.column_at(first + i)]; });
            copy.scatter.for_each_place(row,
                                        [&](std::int64_t place) { values.store(copy.to.row<Element>(place) + first); });
        });
    }
};

template <DataType Type>
struct CombinationKernel : ItemKernel {
    using Params = Combination;
    using Element = element_t<Type>;

    static CK_HOST_DEVICE std::int64_t items_of(const Combination& all) {
        return std::int64_t{all.tokens} * ceil_div(all.length, run_length);
    }

    static CK_DEVICE void run(const Combination& all, std::byte*) {
        const int runs = ceil_div(all.length, run_length);
        for_each_item(items_of(all), [&](std::int64_t item) {
            const std::int64_t token = item / runs;
            const int first = static_cast<int>(item - token * runs) * run_length;
            float sums[run_length]{};
            // Without a branch, so that several loads are in flight. Rows are padded to whole runs.
            CK_UNROLL_BY_4
            for (std::int64_t choice = token * all.topk; choice < (token + 1) * all.topk; ++choice) {
                const int place = all.places[choice];
                const float given = all.factors[choice], factor = place < 0 ? 0 : given;
                const auto values =
                    Run<Element>::load(all.from.row<Element>(larger(place, 0)) + first).or_zeros(place >= 0);
                CK_UNROLL
                for (int i = 0; i < run_length; ++i) sums[i] += factor * widen(values[i]);
            }
            store_run(round_to_pack<Type, run_length>([&](int i) { return sums[i]; }), all.to.row<Element>(token),
                      first, all.length, all.to.is_aligned);
        });
    }
};

}  // namespace ck::detail::linear
