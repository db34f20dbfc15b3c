// The epilogue of the Hopper kernel: it gives each of a warp's tiles to a finisher and a store.
#pragma once

#include "ck/kernel/gemm/hopper/finishers.hpp"
#include "ck/kernel/gemm/hopper/stores.hpp"

namespace ck::detail::hopper {

template <class Spec, class Feed, class Finish = Finisher<Spec>>
class TileWriter {
    using Params = typename Feed::Params;
    using Own = Tiles<Spec>;
    using Sums = typename Own::Sums;
    using Sum = typename Spec::Sum;
    static constexpr bool deferred = Spec::config.schedule == Schedule::deferred;
    /// Between two rows of an image, the product then has rows that are no pixel.
    static constexpr bool always_scatters = Own::shape.passes > 1;

    static_assert(!deferred || Finish::can_run_straight, "schedule: deferred takes no D");

public:
    /// The rows of a phase lie apart in the output, and a phase may have no steps.
    static constexpr bool writes_phases = Feed::has_phases && Spec::Output::is_plain && !deferred;

    /// `first_row` is the warp's within a tile. All groups have the same epilogue.
    CK_DEVICE TileWriter(const Params& params, SharedAddress buffers, int first_row)
        : params_(params), first_row_(first_row), buffers_(buffers), finisher_(params.groups.only.output.epilogue) {}

    CK_DEVICE void before_main_loop(const Segment& segment, const Work& work) {
        finisher_.prepare([&]() CK_INLINE_LAMBDA { return destination_of(segment); }, origin_of(work));
    }

    CK_DEVICE void between_steps() {
        if constexpr (deferred) held_.send_next(buffers_);
    }

    CK_DEVICE void write(const Segment& segment, const Work& work, Sums& sums) {
        if (Own::tile_m < wgmma_rows && first_row_ >= Own::tile_m) return;
        if (!always_scatters && !segment.is_whole()) return write_to_slot(segment, work, sums);
        const Destination to = destination_of(segment);
        if (params_.groups.count > 0 && to.map != nullptr && elect_one()) acquire(*to.map);
        const TileOrigin origin = origin_of(work);
        if constexpr (writes_phases || always_scatters) {
            if (always_scatters || Feed::is_scattered(params_)) {
                auto store = row_store(work);
                return finish(sums, to, origin, store);
            }
        }
        if constexpr (deferred) {
            hold(sums, to, origin);
        } else if constexpr (!always_scatters) {
            write_matrix(sums, to, origin);
        }
    }

    CK_DEVICE void write_zeros(const Work& work) {
        gpu::wait_for_previous_kernel();
        row_store(work).put_zeros();
    }

    /// Shared memory must outlive the stores that read it.
    CK_DEVICE void close() {
        if constexpr (deferred) held_.send_all(buffers_);
        if (elect_one()) wait_for_stores<0>();
    }

private:
    CK_DEVICE TileOrigin origin_of(const Work& work) const {
        return {work.origin.entry, work.origin.row + first_row_, work.origin.column};
    }

    /// Looked up each time, so that it takes no registers during the main loop.
    CK_DEVICE Destination destination_of(const Segment& segment) const {
        return params_.groups.with_group_of(segment.tile, [](const GemmGroup& group) {
            return Destination{deferred || group.out_has_map ? &group.out : nullptr,
                               group.output,
                               &group.output,
                               group.m,
                               group.n,
                               group.ds_are_paired};
        });
    }

    CK_DEVICE auto row_store(const Work& work) {
        const auto start_of = Feed::rows_of(params_, origin_of(work));
        return RowStore<Spec, decltype(start_of)>(buffers_, start_of, work.columns);
    }

    template <class Store>
    CK_DEVICE void finish(Sums& sums, const Destination& to, TileOrigin origin, Store& store) {
        if constexpr (Finish::can_run_straight) {
            if (finisher_.runs_straight()) return finisher_.run_straight(sums, store);
        }
        if constexpr (Finish::can_need_loop) finisher_.run_loop(sums, to, origin, store);
    }

    CK_DEVICE void write_matrix(Sums& sums, const Destination& to, TileOrigin origin) {
        if (origin.row >= to.m) return;
        if constexpr (Finish::can_run_straight) {
            if (to.map != nullptr && finisher_.runs_straight()) {
                TmaStore<Spec> store{buffers_, *to.map, origin};
                return finisher_.run_straight(sums, store);
            }
        }
        MatrixStore<Spec> store{buffers_, to, origin};
        finisher_.run_loop(sums, to, origin, store);
    }

    /// The loop needs the registers that would hold the tile, so it stores at once.
    CK_DEVICE void hold(Sums& sums, const Destination& to, TileOrigin origin) {
        held_.send_all(buffers_);
        if (finisher_.runs_straight()) {
            held_.begin(to.map, origin);
            finisher_.run_straight(sums, held_);
        } else if constexpr (Finish::can_need_loop) {
            TmaStore<Spec> store{buffers_, *to.map, origin};
            finisher_.run_loop(sums, to, origin, store);
            held_.forget();
        }
    }

    /// The sums as they are, for the second pass of a split.
    CK_DEVICE void write_to_slot(const Segment& segment, const Work& work, const Sums& sums) const {
        constexpr int pitch = Own::cluster_n * Own::tile_n;
        const std::int64_t first_row =
            (std::int64_t{segment.slot} * Own::cluster_m + Own::cluster_row()) * Own::tile_m + first_row_;
        Sum* const first = static_cast<Sum*>(params_.slots) + first_row * pitch + Own::cluster_column() * Own::tile_n;
        const int rows = smaller(work.rows, Own::tile_m) - first_row_, lane = fresh_lane_index();
        CK_UNROLL
        for (int half = 0; half < 2 * Own::shape.row_steps; ++half) {
            const int row = half / 2 * wgmma_rows + half % 2 * 8 + lane / 4;
            if (row >= rows) continue;
            CK_UNROLL
            for (int i = 0; i < Own::tile_n / 8; ++i) {
                const Sum* pair = sums[half / 2] + 4 * i + 2 * (half % 2);
                Pack<Sum, 2>{{pair[0], pair[1]}}.store(first + row * pitch + 8 * i + lane % 4 * 2);
            }
        }
    }

    const Params& params_;
    int first_row_;
    PieceBuffers<Spec> buffers_;
    Finish finisher_;
    HeldStore<Spec> held_;
};

}  // namespace ck::detail::hopper
