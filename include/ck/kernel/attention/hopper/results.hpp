// How a warp of the Hopper attention kernel leaves its 16 rows of sums.
#pragma once

#include "ck/kernel/arch/hopper/copies.hpp"
#include "ck/kernel/attention/hopper/layout.hpp"
#include "ck/kernel/core/pack.hpp"

namespace ck::detail::attention {

template <class Spec>
struct Results {
    static constexpr HopperShape shape = Stages<Spec>::shape;
    static constexpr int lanes_of_query = 4;
    using Element = element_t<Spec::type>;

    const float (&sums)[shape.values / 2];

    /// The place in the tile of the first or second of this thread's queries. Registers are scarce, so these are worked
    /// out when they are needed.
    static CK_DEVICE int row(int own) {
        const int thread = hopper::fresh_thread_index();
        return thread / hopper::warp_size * 16 + thread % hopper::warp_size / lanes_of_query + 8 * own;
    }
    static CK_DEVICE int part() { return hopper::fresh_thread_index() % lanes_of_query; }

    /// Over the warp's own queries, for TMA.
    CK_DEVICE void stage(hopper::SharedAddress tile) const {
        const int thread = hopper::fresh_thread_index(), lane = thread % hopper::warp_size;
        const hopper::SharedAddress first =
            tile + (thread / hopper::warp_size * 16 + lane % 16) * slab_row_bytes + (lane / 16 ^ lane % 8) * 16;
        CK_UNROLL
        for (int column = 0; column < shape.values; column += 16) {
            Pack<Element, 2> pairs[4];
            CK_UNROLL
            for (int i = 0; i < 4; ++i)
                pairs[i].words[0] = narrow_pair<Spec::type>(sums[column / 2 + 2 * i], sums[column / 2 + 2 * i + 1]);
            hopper::store_matrices(
                (first ^ column % slab_columns * 2) + column / slab_columns * shape.rows * slab_row_bytes, pairs);
        }
        hopper::publish_shared_writes();
    }

    /// To the output, or as they are for the merge.
    CK_DEVICE void store(const Params& params, const Work& work) const {
        CK_UNROLL
        for (int own = 0; own < 2; ++own) {
            const Query query = params.query_at(work, row(own));
            const bool exists = query.position < work.positions.end;
            const int lane = part(), columns = exists ? params.value_dim : 0;
            const auto sum = [&](int eight, int i) CK_INLINE_LAMBDA { return sums[eight * 4 + own * 2 + i]; };
            if (work.is_split()) {
                float* const to = params.partial(work.slot, exists ? row(own) : 0) + 2 * lane;
                CK_UNROLL
                for (int eight = 0; eight < shape.values / 8; ++eight) {
                    if (8 * eight < columns) Pack<float, 2>{{sum(eight, 0), sum(eight, 1)}}.store(to + 8 * eight);
                }
                continue;
            }
            Element* const to = params.row_of<Element>(params.out, work.queries, exists ? query : Query{}) + 8 * lane;
            CK_UNROLL
            for (int first = 0; first < shape.values / 8; first += lanes_of_query) {
                auto vector =
                    round_to_pack<Spec::type, 8>([&](int i) CK_INLINE_LAMBDA { return sum(first + i / 2, i % 2); });
                transpose(vector, lane);
                if (8 * (first + lane) < columns) vector.store(to + 8 * first);
            }
        }
    }

    /// Among the four lanes of a query, word i of lane j becomes word j of lane i.
    static CK_DEVICE void transpose(Pack<Element, 8>& vector, int lane) {
        CK_UNROLL
        for (int turn = 0; turn < 4; ++turn) {
            const int distance = 1 + turn / 2, low = turn % 2 * (3 - distance);
            std::uint32_t &first = vector.words[low], &second = vector.words[low + distance];
            const bool is_upper = (lane & distance) != 0;
            const std::uint32_t received = gpu::exchange_lanes(is_upper ? first : second, distance);
            first = is_upper ? received : first;
            second = is_upper ? second : received;
        }
    }
};

}  // namespace ck::detail::attention
