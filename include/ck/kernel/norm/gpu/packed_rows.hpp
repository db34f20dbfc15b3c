// Dense rows that a team holds whole. A thread has only a few dozen elements, so finding its way through segments,
// phases and axes would take more instructions than the arithmetic does.
#pragma once

#include "ck/kernel/norm/gpu/rows.hpp"

namespace ck::detail::norm {

template <class Spec>
struct PackedRowKernel : RowKernel<Spec> {
    using Rows = RowKernel<Spec>;
    using Own = Batch<Spec>;
    using Ends = Batch<EndsOf<Spec>>;
    using Real = typename Own::Real;
    using Formula = Steps<Spec::kind>;
    static constexpr Kind kind = Spec::kind;
    static constexpr int width = Own::width;
    static_assert(!Own::is_ragged || (kind != Kind::norm_gradient && !Own::fuses),
                  "rows: ragged ones have no gradients of parameters and no fusions");

    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const auto [team, lane] = params.fastest.divide(gpu::thread_index());
        const typename Rows::Thread thread{lane, team, 0, 0, static_cast<int>(params.length), shared};
        typename Rows::Sums sums{};
        gpu::wait_for_previous_kernel();
        if constexpr (kind == Kind::norm_gradient) {
            for (int group = gpu::block_index(); group < static_cast<int>(params.groups);
                 group += params.workers_per_segment)
                run_group(params, thread, group, sums);
            if (params.sums != nullptr) Rows::store_sums(params, thread, gpu::block_index(), sums);
        } else {
            run_group(params, thread, gpu::block_index(), sums);
        }
    }

    static CK_DEVICE void run_group(const Params& params, const typename Rows::Thread& thread, int group,
                                    typename Rows::Sums& sums) {
        const Context& context = params.context;
        const int cell = group * params.teams + thread.team, last = static_cast<int>(params.cells) - 1;
        Offsets place;
        place.advance(params.kept.items[0].step, static_cast<unsigned>(smaller(cell, last)));

        const auto length = static_cast<int>(params.folded.items[0].length);
        const int head = Rows::head_at(place.of[in_x]);
        const int vectors = Own::is_ragged ? static_cast<int>(unsigned(length - head) / width) : thread.end;
        const int own = params.fastest.divide(vectors + params.lanes - 1 - thread.lane).quotient;
        Own batch(params, place, {thread.lane, vectors, params.lanes, own, head}, cell <= last);
        const auto of_ends = [&](int i) CK_INLINE_LAMBDA { return i < head ? i : i + vectors * width; };
        const int first = of_ends(thread.lane), second = of_ends(thread.lane + params.lanes);
        Ends ends(params, place, {first, length, second - first, int{first < length} + int{second < length}},
                  cell <= last);
        batch.load(0);
        if constexpr (Own::is_ragged) ends.load(0);
        typename Rows::Row rows[1] = {};
        if constexpr (kind == Kind::norm_gradient) rows[0] = Formula::template before<Real>(context, place);
        if (Rows::looks_ahead && params.cells_ahead <= last - cell) {
            batch.prefetch(0, params.cells_ahead);
            if (kind == Kind::norm_gradient && thread.lane == 0) {
                Offsets later = place;
                later.advance(params.kept.items[0].step, static_cast<unsigned>(params.cells_ahead));
                Formula::template each_input<Prefetch>(context, later);
            }
        }

        auto partial = Formula::fold(typename Own::Run{batch, 0}, rows[0], context);
        if constexpr (Own::is_ragged)
            partial = Formula::merge(partial, Formula::fold(typename Ends::Run{ends, 0}, rows[0], context));
        if constexpr (kind == Kind::norm_gradient) Rows::add_to_sums(batch, rows, sums);
        partial = Rows::template merge_lanes<Formula>(params, thread, partial);
        rows[0] = Formula::conclude(partial, rows[0], context, place, cell <= last && thread.lane == 0);
        rows[0] = Formula::with_parameters(rows[0], context, place);

        if constexpr (!is_reduction(kind)) {
            if (!context.out.exists) return;
            Rows::map(params, thread, place, batch, 1, rows);
            if constexpr (Own::is_ragged) {
                using OfEnds = RowKernel<EndsOf<Spec>>;
                OfEnds::map(params, {}, place, ends, 1, rows);
            }
        }
    }
};

}  // namespace ck::detail::norm
