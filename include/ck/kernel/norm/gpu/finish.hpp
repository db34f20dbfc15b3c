// Merges the partial results of segments and cells, in a fixed order.
#pragma once

#include "ck/kernel/norm/gpu/batch.hpp"

namespace ck::detail::norm {

inline constexpr int finish_threads = 256, finish_depth = 4;

template <Kind OwnKind, class Real>
struct FinishKernel : gpu::PlainKernel {
    using Params = FinishParams;
    using Formula = Steps<OwnKind>;
    using Partial = typename Formula::template Partial<Real>;
    static constexpr int threads = finish_threads, shared_bytes = threads * sizeof(Partial);

    /// Neighbouring threads take neighbouring results. `teams` is a power of two.
    static CK_DEVICE void run(const Params& params, std::byte* shared) {
        gpu::release_next_kernel();
        const int thread = gpu::thread_index(), lane = thread / params.teams, lanes = threads / params.teams;
        auto* const slots = reinterpret_cast<Partial*>(shared);
        for (std::int64_t group = gpu::block_index(); group * params.teams < params.count;
             group += gpu::block_count()) {
            const std::int64_t result = group * params.teams + thread % params.teams;
            const Offsets place = params.kept.offsets_of(smaller(result, params.count - 1));
            if (lane == 0 && !params.is_for_parameters) Formula::template each_input<Prefetch>(params.context, place);
            Partial total;
            for (std::int64_t first = lane; first < params.term_count; first += finish_depth * lanes) {
                Offsets places[finish_depth];
                Partial loaded[finish_depth];
                for_each_of<finish_depth, 1>([&](int i, int) CK_INLINE_LAMBDA {
                    places[i] = params.terms.offsets_of(smaller(first + i * lanes, params.term_count - 1), place);
                });
                gpu::wait_for_previous_kernel();
                for_each_of<finish_depth, 1>([&](int i, int) CK_INLINE_LAMBDA {
                    loaded[i] = static_cast<const Partial*>(params.partials)[places[i].of[in_x]];
                });
                for_each_of<finish_depth, 1>([&](int i, int) CK_INLINE_LAMBDA {
                    if (first + i * lanes < params.term_count)
                        total = Formula::merge(total, as_term<OwnKind>(params, loaded[i], places[i]));
                });
            }
            gpu::wait_for_previous_kernel();
            for (int half = threads / 2; half >= params.teams; half /= 2) {
                if (thread >= half && thread < 2 * half) slots[thread] = total;
                gpu::block_barrier();
                if (thread < half) total = Formula::merge(total, slots[thread + half]);
            }
            if (lane == 0 && result < params.count) finish_row<OwnKind, Real>(params, total, place);
            gpu::block_barrier();
        }
    }
};

}  // namespace ck::detail::norm
